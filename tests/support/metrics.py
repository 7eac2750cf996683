"""Reads `rtl metrics`, for one job among all that the tests run at once."""
import json
import uuid

from .process import wait_until


def new_job_id():
    return uuid.uuid4().hex


class Samples(list):
    def of(self, name, **labels):
        return [sample for sample in self if sample["name"] == f"rtl_{name}" and
                labels.items() <= sample["labels"].items()]

    def sum(self, name, **labels):
        return sum(sample["value"] for sample in self.of(name, **labels))

    def by(self, label, name, **labels):
        values = {sample["labels"].get(label) for sample in self.of(name, **labels)}
        return {value: self.sum(name, **labels, **{label: value}) for value in values}


def scrape(rtl, job_id, until=lambda samples: True):
    """Totals lag by a moment, so it waits for a condition."""
    samples = Samples()

    def holds():
        samples[:] = [sample for sample in json.loads(rtl("metrics", "--json").out)["metrics"]
                      if sample["labels"].get("job_id") == job_id]
        return samples and until(samples)
    wait_until(holds)
    return samples


def busy_ns(packets):
    total = covered = 0
    for packet in sorted(packets, key=lambda packet: packet.start):
        total += max(packet.end - max(packet.start, covered), 0)
        covered = max(covered, packet.end)
    return total
