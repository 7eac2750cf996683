"""rtl view without a browser: whom it answers, and that its answers are those of the commands."""
import http.client
import json
import random
import socket
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.made_job import make_job, save_job
from support.made_trace import MadeTrace
from support.viewing import records

ORIGIN = 5 * 10**9


def ask(server, path, host=None, method="GET"):
    place = urllib.parse.urlsplit(server.url)
    connection = http.client.HTTPConnection(place.netloc)
    connection.request(method, path.replace("TOKEN", place.path.strip("/")),
                       headers={"Host": host or place.netloc})
    reply = connection.getresponse()
    return reply.status, reply.read()


def test_it_answers_only_its_own_url_on_this_machine(serve, trace):
    server, other = serve(trace), serve(trace)
    place = urllib.parse.urlsplit(server.url)
    assert f"ssh -N -L {place.port}:127.0.0.1:{place.port} " in server.process.err
    listening = [line.split()[1] for line in Path("/proc/net/tcp").read_text().splitlines()
                 if line.split()[1].endswith(f":{place.port:04X}") and line.split()[3] == "0A"]
    assert listening == [f"0100007F:{place.port:04X}"]
    for host in None, "localhost:9999", "LOCALHOST", "[::1]:80":
        assert ask(server, "/TOKEN/", host)[0] == 200
    for host in "example.test", "127.0.0.1.example.test", "localhost:80@example.test":
        assert ask(server, "/TOKEN/", host)[0] == 403
    for path in "/", "/bars", "/TOKEN", "/TOKENx/", urllib.parse.urlsplit(other.url).path:
        status, body = ask(server, path)
        assert status == 403 and b"Cijk" not in body
    for name in f"../{trace.name}", trace.name, str(trace):
        assert ask(server, f"/TOKEN/{urllib.parse.quote(name)}") == (404, b"")
    assert ask(server, "/TOKEN/", method="POST")[0] == 405


def test_a_question_can_neither_name_a_file_nor_run_for_ever(serve, trace, tmp_path):
    server = serve(trace)
    assert "only read" in server.ask("sql", sql=f"attach '{tmp_path}/new.db' as new")["error"]
    assert server.ask("whatif", graph=1, **{"gpu-arch-json-path": "absent"}) == server.ask(
        "whatif", graph=1)
    endless = server.ask("sql", sql="with n(i) as (select 1 union all select i + 1 from n) "
                                    "select i from n")
    assert len(records(endless, "result")) == 20_000
    assert "first 20000 rows" in endless["contents"]["remarks"][0]
    assert records(server.ask("sql", sql="select 7 as n"), "result") == [{"n": 7}]
    assert [path.name for path in tmp_path.iterdir()] == [trace.name]


def test_ctrl_c_does_not_wait_for_a_query(serve, trace):
    server = serve(trace)
    place = urllib.parse.urlsplit(server.url)
    endless = "with n(i) as (select 1 union all select i + 1 from n) select count(*) from n"
    connection = http.client.HTTPConnection(place.netloc)
    connection.request("GET", f"{place.path}sql?sql={urllib.parse.quote(endless)}")
    assert records(server.ask("bars"), "bars")
    server.stop()
    with pytest.raises(ConnectionError):
        connection.getresponse()


def test_wrong_parameters_are_told(serve, trace):
    server = serve(trace)
    for question, wrong in [
            ("bars", {"from": "x"}), ("bars", {"from": 9, "to": 9}), ("bars", {"pixels": 0}),
            ("totals", {"first": 3, "end": 2}), ("totals", {"end": 99}), ("rows", {"table": 999}),
            ("details", {"start": 2**63}), ("details", {"run": 1}), ("find", {"row": -1}),
            ("report", {"to": 2**63}), ("whatif", {"faster": "(=2"})]:
        assert list(server.ask(question, **wrong)) == ["error"], (question, wrong)
    assert records(server.ask("find", track=999), "bars") == []


def test_wrong_usage_is_one_line(rtl, trace, tmp_path):
    assert "absent.db" in rtl("view", "absent.db", status=1).err
    assert "--join" in rtl("view", trace, trace, trace, status=2).err
    assert "http" in rtl("view", trace, "--perfetto-url", "javascript:1", status=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = rtl("view", trace, "--port", taken.getsockname()[1], status=1)
    assert "Address already in use" in result.err and len(result.err.splitlines()) == 1


def test_json_and_standard_input(serve, trace):
    server = serve("-", "--json", "--max-events", 100, input=trace.read_bytes())
    printed = json.loads(server.url)
    server.url = printed["url"]
    assert f":{printed['port']}/" in server.url and server.table("steps")


def scattered(path, seed, rank=None, count=3000):
    """Kernels of any length, on two GPUs, stored in no order. Times count from the first."""
    made, noise = MadeTrace(), random.Random(seed)
    kernels = [(0, 50, "k0", 0, 0)] + [
        (start := noise.randrange(10**8), start + int(noise.lognormvariate(8, 2)),
         f"k{noise.randrange(9)}", noise.randrange(2), noise.randrange(2)) for _ in range(count)]
    if rank is not None:
        made.insert("rtl_process", id=1, pid=100, name="job", rank=rank, worldSize=2)
    for start, end, name, gpu, stream in kernels:
        made.kernel(name, ORIGIN + start, ORIGIN + end, gpu=gpu, queue=stream, stream=str(stream),
                    grid=(start + 1, 1, 1))
    made.save(path)
    return kernels


def union(intervals):
    covered = length = 0
    for start, end in sorted(intervals):
        length, covered = length + max(end - max(start, covered), 0), max(covered, end)
    return length


def test_windows_of_the_overview_are_exact(serve, tmp_path):
    kernels, noise = scattered(tmp_path / "t.db", 1), random.Random(2)
    server = serve("t.db", "--max-events", 200)

    def check(window):
        start, end = window
        inside = [each for each in kernels
                  if each[0] < end and (each[1] > start or each[0] >= start)]
        bars = server.ask("bars", **{"from": start, "to": end})
        names = {label["label"]: label["whole"] for label in records(bars, "labels")}
        assert sorted((bar["start"], bar["start"] + bar["duration"], names[bar["label"]],
                       *divmod(bar["track"], 2)) for bar in records(bars, "bars")) == sorted(inside)
        totals = server.ask("totals", **{"from": start, "to": end})
        assert sum(each["total"] for each in records(totals, "totals")) == sum(
            each[1] - each[0] for each in inside)
        assert sum(each["busy"] for each in records(totals, "busy")) == sum(
            union((max(each[0], start), min(each[1], end)) for each in inside if each[3] == gpu)
            for gpu in range(2))

    windows = [(start := noise.randrange(10**8), start + 10 ** noise.randrange(3, 8))
               for _ in range(30)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, [(0, 10**9), *windows]))

    found, spot = [], {}
    while bars := records(server.ask("find", text="K3", **spot), "bars"):
        spot = {name: bars[0][name] for name in ("start", "track", "row")}
        found.append(spot["start"])
    assert found == sorted(each[0] for each in kernels if each[2] == "k3")


@pytest.mark.parametrize("most_events", [200, 10**6])
def test_a_window_is_reported_as_the_command_reports_it(serve, sheets_of, tmp_path, most_events):
    kernels = scattered(tmp_path / "t.db", 3)
    server = serve("t.db", "--gpu", 1, "--max-events", most_events)
    window = {"from": 20 * 10**6, "to": 25 * 10**6}
    expected = sheets_of("report", "t.db", "--gpu", 1, "--start", "20ms", "--end", "25ms")
    for name in "kernel_summary", "kernel_details", "findings":
        assert server.table(name, **window) == expected[name]
    for start, end, *_ in [each for each in kernels if each[3] == 1][:5]:
        (op,) = records(server.ask("details", start=start, duration=end - start), "details")
        assert op["grid"] == f"{start + 1} × 1 × 1"


def test_too_large_a_range_is_narrowed_and_says_so(serve, tmp_path):
    kernels = scattered(tmp_path / "t.db", 4)
    server = serve("t.db", "--max-events", 200)
    for scope in {}, {"from": 0, "to": 4 * 10**7}:
        (window,) = server.table("analysed", **scope)
        calls = sum(row["Count"] for row in server.table("kernel_summary", **scope))
        assert 100 < calls <= 200 and window["to"] <= scope.get("to", 10**8)
        assert calls == sum(each[0] < window["to"] and each[1] > window["from"] for each in kernels)


def test_a_trace_that_is_replaced_is_not_mixed_with_the_old(serve, tmp_path):
    scattered(tmp_path / "t.db", 5, count=300)
    server = serve("t.db", "--max-events", 100)
    assert records(server.ask("details", start=0, duration=50), "details")
    scattered(tmp_path / "new.db", 6, count=300)
    (tmp_path / "new.db").rename(tmp_path / "t.db")
    assert "has changed" in server.ask("details", start=0, duration=50)["error"]


def test_large_ranks_are_joined_a_window_at_a_time(serve, sheets_of, tmp_path):
    (tmp_path / "job").mkdir()
    kernels = [scattered(tmp_path / f"job/{name}.db", rank, rank, 600)
               for rank, name in enumerate("ab")]
    server = serve("job", "--max-events", 200)
    assert server.table("analysed") and b"Rank 1, GPU 1" in server.get("")
    assert server.table("kernel_summary", **{"from": 10**7, "to": 2 * 10**7}) == sheets_of(
        "report", "job", "--start", "10ms", "--end", "20ms")["kernel_summary"]
    start, end, *_ = kernels[1][7]
    assert records(server.ask("details", start=start, duration=end - start), "details")[0][
        "track"].startswith("rank 1 ")


def test_ranks_are_one_job_and_other_traces_are_compared(serve, sheets_of, tmp_path):
    files = sorted(save_job(tmp_path / "job", make_job(1, ranks=2, late=(1, 500))).iterdir())
    expected = sheets_of("report", "job")
    for arguments in ["job"], files:
        server = serve(*arguments)
        assert server.table("findings") == expected["findings"]
        assert server.table("findings", **{"from": 10**7, "to": 3 * 10**7}) == sheets_of(
            "report", "job", "--start", "10ms", "--end", "30ms")["findings"]
    assert serve(files[0], "--against", files[1]).table("runs") == sheets_of(
        "compare", *files)["runs"]
    assert serve("job", "job").table("runs") == sheets_of("compare", "job", "job")["runs"]


@pytest.mark.parametrize("folders, said", [(["1", "2"], "comparing two runs"),
                                           (["rank0", "rank1"], "2 ranks as one job")])
def test_only_the_word_rank_in_a_path_makes_a_rank(serve, tmp_path, folders, said):
    for seed, folder in enumerate(folders):
        (tmp_path / folder).mkdir()
        scattered(tmp_path / folder / "t.db", seed, count=10)
    assert said in serve(*(f"{folder}/t.db" for folder in folders)).process.err
