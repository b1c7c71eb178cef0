"""The cluster tests, in the order in which they run. Each starts in a new folder.

Steps of `srun --mpi=pmix` that span nodes have one rank on each. With more, Debian 12's MPI_Init
now and then crashes, in any program: see docs/slurm.md.
"""

import contextlib
import csv
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
from cluster import NODES, output, wait_until
from support.launch import ROOT, launch

SLURM = ROOT / "slurm"
EMPLOYEES = ROOT / "data/employees.csv"
SUMS = ["-g", "deptno", "-a", "sum(sal)"]
TOP = ["-k", "10", "--by", "sal"]
SRUN = ["srun", "--mpi=pmix"]
TESTS = []


def test(function):
    TESTS.append(function)
    return function


def program():
    return os.environ["MPIMR"]


def alone(*arguments):
    """What one rank prints, as CSV."""
    return output(program(), *arguments, "-f", "csv") + "\n"


def submit(*words):
    return output("sbatch", "--parsable", *words)


def ending(job):
    """Waits for the job, and gives its last state."""
    state = ["squeue", "--noheader", "--states=all", "--format=%T", "--jobs", job]
    busy = {"PENDING", "CONFIGURING", "RUNNING", "COMPLETING"}
    wait_until(lambda: output(*state) not in busy, f"job {job} to end")
    return output(*state)


def stats_beside(result):
    return json.loads(Path(f"{result}.stats.json").read_text())


def messages(stderr):
    return [line for line in stderr.splitlines() if line.startswith("mpimr:")]


def running_ranks():
    """The processor time, in clock ticks, of each live mpimr process on any node."""
    ticks = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "exe") == program():
                ticks.append(int((process / "stat").read_text().rpartition(")")[2].split()[11]))
    return ticks


def wait_for_mid_run(ranks):
    wait_until(lambda: sum(tick > 20 for tick in running_ranks()) == ranks, "the ranks to be busy")


def write_endless_table(path):
    """Hours of rows, in a file of a few kilobytes: no chunk is stored."""
    with h5py.File(path, "w") as file:
        for name in ("deptno", "sal"):
            file.create_dataset(name, (1 << 42,), "i4", chunks=(1 << 20,), fillvalue=7)


@test
def batch_scripts_match_one_rank_under_both_launchers(cluster):
    data = "a b; $(touch hit) 'q' *.csv"
    output(program(), "gen", "emp", "--rows", "200K", "-o", data, "-f", "csv")
    where = ["-w", "ename <> '$HOME `id` \"x\"' and sal * 2 > 0"]
    jobs = {}
    for launcher, nodes in (("srun --mpi=pmix", 4), ("mpirun", 2)):
        for command, options in (("topn", TOP), ("groupby", SUMS)):
            result = f"{command} by {launcher}.csv"
            settings = [f"--nodes={nodes}", "--ntasks=4", f"--export=ALL,MPIMR_LAUNCHER={launcher}"]
            job = submit(*settings, SLURM / f"{command}.sbatch", result, *options, *where, data)
            jobs[job] = result, nodes, alone(command, *options, *where, data)
    for job, (result, nodes, expected) in jobs.items():
        assert ending(job) == "COMPLETED", result
        assert Path(result).read_text() == expected, result
        assert (stats_beside(result)["ranks"], stats_beside(result)["nodes"]) == (4, nodes), result
    assert not Path("hit").exists()


@test
def chain_generates_then_queries(cluster):
    chain = [SLURM / "chain", "my run", "300K", "--nodes=3", "--ntasks=3"]
    jobs = output(*chain).split()
    assert [ending(job) for job in jobs] == ["COMPLETED"] * 3
    output(program(), "gen", "emp", "--rows", "300K", "-o", "own.h5")
    assert Path("my run/top.csv").read_text() == alone("topn", *TOP, "own.h5")
    assert Path("my run/sums.csv").read_text() == alone("groupby", *SUMS, "own.h5")
    assert output(*chain) == ""


@test
def chain_stops_when_generating_fails(cluster):
    jobs = output(SLURM / "chain", ".", "many").split()
    assert [ending(job) for job in jobs] == ["FAILED", "CANCELLED", "CANCELLED"]
    assert [path.suffix for path in Path().iterdir()] == [".log"]


@test
def srun_without_pmix_names_the_right_command(cluster):
    status, stdout, stderr = launch(
        ["srun", "-N2", "-n4", program(), "topn", *TOP, EMPLOYEES], Path()
    )
    assert status != 0 and stdout == "", stdout
    assert len(messages(stderr)) == 1 and "srun --mpi=pmix" in stderr, stderr


@test
def bare_run_in_a_large_allocation_gives_a_notice(cluster):
    command = shlex.join([program(), "topn", *TOP, str(EMPLOYEES), "-o", "top.csv"])
    assert ending(submit("--ntasks=8", "--output=job.log", "--wrap", command)) == "COMPLETED"
    assert Path("top.csv").read_text() == alone("topn", *TOP, EMPLOYEES)
    (notice,) = messages(Path("job.log").read_text())
    assert "srun" in notice and "8" in notice, notice


@test
def input_that_differs_between_nodes_is_refused(cluster):
    path = cluster.local / "staff.csv"
    command = [
        *SRUN,
        "--nodelist=n1,n2",
        "-n2",
        program(),
        "groupby",
        *SUMS,
        path,
        "-o",
        "sums.csv",
    ]
    cluster.on_node("n1", f"cp {shlex.quote(str(EMPLOYEES))} {path}")
    for change_on_n2 in ("true", f"head -n 9 {shlex.quote(str(EMPLOYEES))} > {path}"):
        cluster.on_node("n2", change_on_n2)
        status, _, stderr = launch(command, Path())
        assert status == 1 and not list(Path().iterdir()), (change_on_n2, status, stderr)
        (message,) = messages(stderr)
        assert str(path) in message and "node" in message, message


@test
def memory_budget_follows_the_allocation(cluster):
    output(program(), "gen", "groups", "--rows", "3M", "-o", "groups.h5")
    query = ["-g", "id3,id6", "-a", "sum(v3)", "groups.h5"]
    job = submit("--nodes=1", "--ntasks=2", "--mem=160M", SLURM / "groupby.sbatch", "a.csv", *query)
    assert ending(job) == "COMPLETED"
    stats = stats_beside("a.csv")
    assert stats["spill_bytes"] > 0 and stats["peak_rss_bytes"] < 80 << 20, stats
    output(program(), "groupby", *query, "-o", "b.csv")
    output("cmp", "a.csv", "b.csv")


@test
def cancelled_job_leaves_nothing_and_can_be_submitted_again(cluster):
    Path("out").mkdir()
    script = ["--nodes=2", "--ntasks=2", SLURM / "gen.sbatch", "out/data.csv", "emp", "--rows"]
    job = submit(*script, "500M")
    wait_for_mid_run(2)
    output("scancel", job)
    assert ending(job) == "CANCELLED"
    wait_until(lambda: not running_ranks(), "the ranks to end")
    # A killed job cannot remove its draft, whose name is hidden; the next one does.
    assert [name for name in os.listdir("out") if not name.startswith(".")] == []
    assert ending(submit(*script, "1K")) == "COMPLETED"
    assert Path("out/data.csv").read_text() == alone("gen", "emp", "--rows", "1K")
    assert sorted(os.listdir("out")) == ["data.csv", "data.csv.stats.json"]


@test
def sixteen_ranks_on_four_hosts_with_a_slow_link(cluster):
    output(program(), "gen", "groups", "--rows", "400K", "-o", "groups.csv")
    mpirun = ["mpirun", "-np", "16", "--host", ",".join(f"{name}:4" for name in NODES)]
    mpirun += ["--mca", "plm_rsh_agent", cluster.agent, "--mca", "plm_rsh_no_tree_spawn", "1"]
    mpirun += ["--mca", "pml", "ob1", "--mca", "btl", "self,tcp", program()]
    jobs = {
        "top": "topn -k 1000 --by v3",
        "groups": "groupby -g id3,id6 -a sum(v3),median(v2)",
        "sort": "sort --by id4,v3",
    }
    cluster.on_node("n3", "tc qdisc add dev eth0 root tbf rate 100mbit burst 64kb latency 400ms")
    for name, job in jobs.items():
        words = [*job.split(), "groups.csv"]
        output(*mpirun, *words, "-o", f"{name}.out.csv", "--stats-json", f"{name}.stats.json")
        assert Path(f"{name}.out.csv").read_text() == alone(*words), job
        assert (stats_beside(name)["ranks"], stats_beside(name)["nodes"]) == (16, 4)
    link = cluster.on_node("n3", "tc -s qdisc show dev eth0 && tc qdisc del dev eth0 root")
    assert int(re.search(r"overlimits (\d+)", link)[1]) > 0, link


def read_study(folder):
    with Path(folder, "scaling.csv").open() as file:
        return list(csv.DictReader(file))


@test
def study_through_sbatch_carries_on_after_an_interruption(cluster):
    study = [SLURM / "scaling", "--ranks", "1,2,5", "--rows", "500K", "--repeats", "1"]
    study = ["env", "MPIMR_LAUNCHER=mpirun", *study, "--out", "my 100% study"]
    with subprocess.Popen(study, stdout=subprocess.DEVNULL) as driver:
        first = Path("my 100% study/runs/strong-5-500000-1.done")
        wait_until(first.exists, "the first run")
        driver.kill()
    cluster.cancel_jobs()
    before = first.read_text()
    output(*study)
    assert first.read_text() == before

    runs = read_study("my 100% study")
    assert [(run["mode"], run["ranks"], run["rows_read"]) for run in runs] == [
        *(("strong", ranks, "500000") for ranks in "125"),
        *(("weak", ranks, f"{ranks}00000") for ranks in "125"),
    ]
    for run in runs:
        # The nodes claim more cores than the one machine beneath them may have.
        assert int(run["cores"]) <= os.cpu_count()
        is_crowded = int(run["ranks"]) > int(run["cores"])
        assert (run["oversubscribed"] == "true") == is_crowded == (run["speedup"] == ""), run
    strong_1, strong_2 = (float(run["seconds"]) for run in runs[:2])
    assert abs(float(runs[1]["speedup"]) / (strong_1 / strong_2) - 1) < 1e-4
    assert abs(float(runs[1]["serial_fraction"]) - (2 * strong_2 / strong_1 - 1)) < 1e-4
    plots = re.findall(r'<img src="(.*?)"', Path("my 100% study/index.html").read_text())
    assert len(plots) == 7
    for plot in plots:
        assert ElementTree.parse(Path("my 100% study", plot)).getroot().tag.endswith("svg")


@test
def local_study_on_own_files_checks_the_answers(cluster):
    files = ["a<b>.csv", "c.csv"]
    for name in files:
        Path(name).write_text(EMPLOYEES.read_text())
    start = [SLURM / "scaling", "--local", "--ranks", "1,2", "--repeats", "1", "--out", "study"]
    study = [*start, "--input", *files, "--", "topn", *TOP, "-w", "ename <> '<script>$(id)'"]
    output(*study)
    assert [run["rows_read"] for run in read_study("study")] == ["28", "28", "14", "28"]
    page = Path("study/index.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;$(id)" in page and "a&lt;b&gt;.csv" in page

    status, _, stderr = launch([*start, "--rows", "1K"], Path())
    assert status == 1 and "holds another job" in stderr, stderr
    Path("study/runs/strong-2-2-1.done").unlink()
    Path(files[0]).write_text(EMPLOYEES.read_text().replace("9200", "9300"))
    status, _, stderr = launch(study, Path())
    assert status == 1 and "different answers" in stderr, stderr


@test
def lost_node_ends_the_job_with_no_output(cluster):
    """Last, since the node stays lost."""
    write_endless_table("endless.h5")
    Path("out").mkdir()
    script = [SLURM / "groupby.sbatch", "out/sums.csv", *SUMS, "endless.h5"]
    job = submit("--nodelist=n1,n4", "--ntasks=2", *script)
    wait_for_mid_run(2)
    cluster.kill_node("n4")
    wait_until(lambda: not running_ranks(), "the other rank to end")
    assert ending(job) in {"FAILED", "NODE_FAIL"}
    assert [name for name in os.listdir("out") if not name.startswith(".")] == []
