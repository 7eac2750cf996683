"""What a run left in its folder."""
import csv


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def contents_of(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))
