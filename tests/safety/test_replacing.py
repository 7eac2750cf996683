"""What the analyzer's commands may write over."""
import shutil

import openpyxl
import pytest

from support.files import contents_of, files_in

MINE = "step,loss\n1,0.5\n"

# A command with no name for its output, a file that it writes, and that file's name aside.
CHOSEN = [
    ("convert trace.db", "trace.json", "trace.rtl.json"),
    ("convert trace.db -f pftrace", "trace.pftrace", "trace.rtl.pftrace"),
    ("convert trace.db -f rpd", "trace.rpd", "trace.rtl.rpd"),
    ("convert trace.db -f rocpd", "trace_results.db", "trace.rtl_results.db"),
    ("convert trace.db -f rocprofv3", "trace_results.json", "trace.rtl_results.json"),
    ("convert trace.db -f csv", "trace_kernel_stats.csv", "trace.rtl_kernel_stats.csv"),
    ("convert trace.db -f otf2", "trace_results.def", "trace.rtl_results.def"),
    ("report trace.db", "trace_report.xlsx", "trace_report.rtl.xlsx"),
    ("report trace.db --write-md", "trace_report.md", "trace_report.rtl.md"),
    ("replay ops.json --all", "ops_replay/op000_aten__mm.py", "ops_replay/op000_aten__mm.rtl.py"),
    ("merge ranks", "ranks_merged.json", "ranks_merged.rtl.json")]

GIVEN = [
    *((f"convert trace.db -o {name}", name) for name in (
        "a.py", "a.json.gz", "a.pftrace", "a.db", "a.rocpd", "a_results.json", "a.otf2")),
    ("convert trace.db -o a.csv", "a_marker_api_trace.csv"),
    *((f"report trace.db -o {name}", name) for name in ("a.xlsx", "a.html", "a.md", "a.json")),
    ("report trace.db --output-csvs-dir a", "a/steps.csv"),
    ("explain trace.db -o a.md", "a.md"),
    ("compare trace.db trace.db --output-md-path a.md", "a.md"),
    ("compare trace.db trace.db --output-csvs-dir a", "a/gpu_timeline.csv"),
    ("diff ops.json ops.json -o a.xlsx", "a.xlsx"),
    ("merge ranks -o a.json", "a.json"),
    ("split trace.db -o a", "a/execution_details.json"),
    ("split trace.db -o a", "a/trace_annotation_iteration_3.json.gz"),
    ("replay ops.json --all -o a", "a/replay_ir.json")]


@pytest.fixture(autouse=True)
def inputs(save_steps, profile, tmp_path):
    save_steps()
    profile.launching("aten::mm", 10, [4, 4], [4, 4])
    profile.save(tmp_path / "ops.json")
    (tmp_path / "ranks").mkdir()
    for rank in range(2):
        profile.save(tmp_path / f"ranks/rank{rank}.json")


def put_mine(path):
    path.parent.mkdir(exist_ok=True)
    path.write_text(MINE)
    return path


@pytest.mark.parametrize("command, name, aside", CHOSEN)
def test_a_chosen_name_replaces_only_our_own(rtl, tmp_path, command, name, aside):
    mine = put_mine(tmp_path / name)
    assert "is taken" in rtl(*command.split()).err
    first = files_in(tmp_path)
    (tmp_path / aside).chmod(0o600)
    rtl(*command.split())
    assert (mine.read_text(), files_in(tmp_path)) == (MINE, first)
    assert (tmp_path / aside).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("command, name", GIVEN)
def test_a_given_name_replaces_only_its_kind(rtl, tmp_path, command, name):
    mine = put_mine(tmp_path / name)
    before = contents_of(tmp_path)
    refusal = rtl(*command.split(), status=1)
    assert refusal.err.count("\n") == 1 and name in refusal.err and "--force" in refusal.err
    assert (refusal.out, contents_of(tmp_path)) == ("", before)
    rtl(*command.split(), "--force")
    assert mine.read_bytes() != MINE.encode()
    rtl(*command.split())


def test_another_tools_trace_is_replaced_only_by_name(rtl, tmp_path):
    theirs = shutil.copy(tmp_path / "ops.json", tmp_path / "trace.json")
    rtl("convert", "trace.db")
    assert "aten::mm" in theirs.read_text() and "gemm" in (tmp_path / "trace.rtl.json").read_text()
    rtl("convert", "trace.db", "-o", "trace.json")
    assert "aten::mm" not in theirs.read_text()


@pytest.mark.parametrize("form, pattern, name", [
    ("pftrace", "*.pftrace", "trace.pftrace"), ("rocpd", "rocpd/*.db*", "trace_results.db"),
    ("rocprofv3", "rocprofv3*/*_results.json*", "trace_results.json"),
    ("csv", "*agent_info.csv", "trace_agent_info.csv")])
def test_rocprofv3s_files_are_not_taken_for_ours(rtl, corpus, tmp_path, form, pattern, name):
    theirs = min(corpus.rglob(pattern), key=lambda path: path.stat().st_size).read_bytes()
    (tmp_path / name).write_bytes(theirs)
    assert "is taken" in rtl("convert", "trace.db", "-f", form).err
    assert (tmp_path / name).read_bytes() == theirs
    rtl("convert", "trace.db", "-f", form, "-o", "trace.csv" if form == "csv" else name)
    assert (tmp_path / name).read_bytes() != theirs


def test_what_the_user_has_edited_is_theirs(rtl, tmp_path):
    commands = ["report", "trace.db", "--write-md"], ["replay", "ops.json", "--all"]
    for command in commands:
        rtl(*command)
    workbook = openpyxl.load_workbook(tmp_path / "trace_report.xlsx")
    workbook.active["Z1"] = "my remark"
    workbook.save(tmp_path / "trace_report.xlsx")
    for name in "trace_report.md", "ops_replay/op000_aten__mm.py":
        with open(tmp_path / name, "a") as file:
            file.write("# my remark\n")
    before = contents_of(tmp_path)
    for command in commands:
        rtl(*command)
    assert before.items() < contents_of(tmp_path).items()


def test_force_spares_the_input(rtl):
    assert "is the input" in rtl("convert", "ops.json", "-o", "ops.json", "--force", status=1).err


def test_two_outputs_cannot_have_one_name(rtl):
    assert "two outputs" in rtl("report", "trace.db", "-o", "a.html", "--output-md-path", "a.html",
                                status=1).err


def test_a_database_does_not_inherit_a_journal(rtl, tmp_path):
    rtl("convert", "trace.db", "-o", "a.db")
    (tmp_path / "a.db-wal").write_bytes(bytes(32))
    rtl("convert", "trace.db", "-o", "a.db")
    assert not (tmp_path / "a.db-wal").exists()
