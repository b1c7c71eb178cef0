"""The table of jobs. In mpimr's arguments {0} and {1} stand for the inputs, as t and u do in the
peers' queries."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bench import datasets as data
from bench.datasets import Dataset
from bench.peers import Converter, DuckDB, NumPy, Peer, Polars


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    inputs: Sequence[Dataset]
    arguments: str


@dataclass(frozen=True)
class Race(Job):
    """Timed beside its peers, and again with the AVX2 kernels."""

    peers: Sequence[Peer]
    target: float | None  # the least ratio to the fastest peer
    # The columns to compare, where the peers may settle ties another way. Default: all.
    compared: Sequence[str] = ()
    keeps_all_rows: bool = False
    suffix: str = ".csv"  # of the output; a folder has none
    needs: Sequence[str] = ()  # HDF5 datasets, a plain read of which is timed as the job's floor
    through_library: bool = False  # as well
    most_runs: int | None = None


@dataclass(frozen=True)
class BareRace(Race):
    """Timed beside its peers, with mpirun and without."""


@dataclass(frozen=True)
class ColdRace(Race):
    """Timed beside its peers and a plain read, each with the input out of the page cache."""


@dataclass(frozen=True)
class Budget(Job):
    """Timed with and without a small --memory, and on a tenth of the rows."""


@dataclass(frozen=True)
class ScanRate(Job):
    """Its scan of one HDF5 column is set against a plain read of the same bytes."""

    column: str


@dataclass(frozen=True)
class StartUp(Job):
    """Run without mpirun."""


@dataclass(frozen=True)
class ManyFiles(Job):
    """Timed on each input in turn: a folder of parts, then one file of the same rows."""


@dataclass(frozen=True)
class Callbacks(Job):
    """A custom job, beside MR-MPI. One with no input makes up `edges` pairs."""

    edges: int = 0


@dataclass(frozen=True)
class ArrayCall(Job):
    """A call on a large and a small array in memory, beside a plain read of that memory."""

    elements: int
    has_targets: bool = True
    few_elements: int = 10_000


@dataclass(frozen=True)
class SameJob(Job):
    """Timed through the shared library and through the command."""


MRMPI_RATIO = 3.0
BANDWIDTH_SHARE = 0.8
SMALL_CALL_SECONDS = 100e-6
LIBRARY_SLOWDOWN = 1.05
BUDGET = "64M"
BUDGET_PEAK_BYTES = 128 << 20
BUDGET_SLOWDOWN = 3.0
TENFOLD_SLOWDOWN = 13.0
MAIN_PEAK_BYTES = 100_000_000
AVX2_SHARE = 0.7
PREAD_SHARE = 0.8
START_UP_SECONDS = 0.05


def grouped(
    name: str, title: str, table: Dataset, target: float, keys: str, sql: str, polars: str
) -> Race:
    """A group-by whose aggregates are spelled alike for mpimr and DuckDB."""
    columns = keys.split(",")
    peers: list[Peer] = [
        DuckDB(f"select {keys}, {sql} from t group by {keys} order by {keys}"),
        Polars(f"t.group_by({columns}).agg({polars}).sort({columns})"),
    ]
    return Race(name, title, [table], f"groupby -g {keys} -a '{sql}' {{0}}", peers, target)


def summed(name: str, title: str, table: Dataset, target: float, key: str, value: str) -> Race:
    total = f"col({value!r})" + (".cast(pl.Int64)" if table.columns[value] == "int" else "")
    return grouped(name, title, table, target, key, f"sum({value})", f"{total}.sum()")


def best_paid(name: str, title: str, table: Dataset) -> Race:
    peers: list[Peer] = [
        DuckDB("select ename, sal from t order by sal desc limit 10"),
        Polars("t.select('ename', 'sal').top_k(10, by='sal').sort('sal', descending=True)"),
    ]
    return Race(name, title, [table], "topn -k 10 --by sal -s ename,sal {0}", peers, 5, ["sal"])


def hdf5_summed(name: str, title: str, table: Dataset, target: float, query: str) -> Race:
    key, value = query.split()[-2:]
    arguments = f"groupby -g {key} -a 'sum({value})' {{0}}"
    libraries = ["h5py", "PyTables"] if table is data.EVENTS else ["h5py"]
    return Race(name, title, [table], arguments, [NumPy(query, by) for by in libraries], target)


def fastest(name: str, title: str, table: Dataset) -> Race:
    speed = "sqrt(" + " + ".join(f"Velocities_{i}*Velocities_{i}" for i in range(3)) + ")"
    arguments = f"topn -k 10 --let 'v = {speed}' --by v -s ParticleIDs,v -t /PartType1 {{0}}"
    return Race(
        name,
        title,
        [table],
        arguments,
        [NumPy("fastest_particles")],
        2,
        ["ParticleIDs"],
        needs=["PartType1/Velocities"],
    )


def top(name: str, title: str, table: Dataset, by: str, k: int = 10, target: float = 2) -> Race:
    peers: list[Peer] = [
        DuckDB(f"from t order by {by} desc limit {k}"),
        Polars(f"t.top_k({k}, by={by!r}).sort({by!r}, descending=True)"),
    ]
    return Race(name, title, [table], f"topn -k {k} --by {by} {{0}}", peers, target, [by])


def by_halo(name: str, title: str, key: str, function: str) -> Race:
    peer = Polars(f"t.group_by({key!r}).agg(col('mass').{function}()).sort({key!r})")
    arguments = f"groupby -g {key} -a '{function}(mass)' {{0}}"
    return Race(name, title, [data.HALOES], arguments, [peer], 2)


def asked(
    name: str, title: str, inputs: Sequence[Dataset], arguments: str, sql: str, polars: str
) -> Race:
    return Race(name, title, inputs, arguments, [DuckDB(sql), Polars(polars)], 2)


def counted(name: str, title: str, condition: str, polars: str) -> Race:
    arguments = f"groupby -w {shlex.quote(condition)} -a 'count()' {{0}}"
    sql = f"select count(*) from t where {condition}"
    return asked(name, title, [data.VISITS], arguments, sql, f"t.filter({polars}).select(pl.len())")


def by_formula(name: str, title: str, table: Dataset, formula: str, polars: str) -> Race:
    arguments = f"groupby --let {shlex.quote(f'k = {formula}')} -g k -a 'sum(millis)' {{0}}"
    sql = f"select {formula}, sum(millis) from t group by 1 order by 1"
    query = f"t.group_by(k={polars}).agg(col('millis').cast(pl.Int64).sum()).sort('k')"
    return asked(name, title, [table], arguments, sql, query)


def sales(name: str, title: str, table: Dataset, options: str = "") -> Race:
    job = summed(name, title, table, 2, "key", "amount")
    return replace(job, arguments=f"{job.arguments} {options}")


def recast(kind: type[Race], job: Race, **changes: Any) -> Race:
    return kind(**vars(job) | changes)


def small(label: str, rows: int) -> list[Race]:
    table = replace(data.PAYROLL, rows=rows)
    jobs = [
        best_paid(f"top-{label}", "Employee CSV: top 10", table),
        asked(
            f"sort-{label}",
            "Full sort",
            [table],
            "sort --by sal,empno {0}",
            "from t order by sal, empno",
            "t.sort('sal', 'empno')",
        ),
    ]
    return [recast(BareRace, job, target=2) for job in jobs]


def briefly(jobs: Sequence[Race]) -> list[Job]:
    return [replace(job, most_runs=3) for job in jobs]


DATED_VISITS = replace(data.VISITS, columns={**data.VISITS.columns, "day": "date"})
ALL_KEYS = "id1,id2,id3,id4,id5,id6"
SORT = "sort --by id4,id3 {0}"
TOP_SALARY = "topn -k 10 --by sal {0}"

# fmt: off
FLOAT_SUMS = hdf5_summed("float-sums", "Exact float64 sums by key", data.READINGS, 2,
                         "column_sums sensor energy")

SECTIONS: dict[str, list[Job]] = {
    "main": [
        best_paid("emp-top", "Employee CSV: top 10", data.EMP),
        summed("emp-sums", "Employee CSV: department sums", data.EMP, 5, "deptno", "sal"),
        best_paid("payroll-top", "Employee CSV written by Polars: top 10", data.PAYROLL),
        summed("payroll-sums", "Employee CSV written by Polars: department sums", data.PAYROLL, 5,
               "deptno", "sal"),
        Race("numbers-top", "Integers, one a line: top 10", [data.NUMBERS],
             "topn -k 10 --out-header {0}",
             [DuckDB("from t order by value desc limit 10"),
              Polars("t.top_k(10, by='value').sort('value', descending=True)")], 4),
        hdf5_summed("h5-sums", "HDF5 contiguous: department sums", data.SALARIES_H5, 3,
                    "column_sums deptno sal"),
        Race("h5-top", "HDF5 contiguous: top 10", [data.SALARIES_H5], TOP_SALARY,
             [NumPy("top_rows sal")], 2, needs=["sal"]),
        Race("h5gzip-top", "HDF5 shuffle + gzip: top 10", [data.EMP_GZIP_H5], "topn -k 10 {0}",
             [NumPy("top_rows sal")], 3, ["empno", "sal"]),
        hdf5_summed("h5gzip-sums", "HDF5 shuffle + gzip: department sums", data.EMP_GZIP_H5, 3,
                    "column_sums deptno sal"),
        Race("h5py-gzip-top", "HDF5 shuffle + gzip written by h5py: top 10",
             [data.SALARIES_GZIP_H5], TOP_SALARY, [NumPy("top_rows sal")], 3),
        hdf5_summed("h5py-gzip-sums", "HDF5 shuffle + gzip written by h5py: department sums",
                    data.SALARIES_GZIP_H5, 3, "column_sums deptno sal"),
    ],
    "questions": [
        Race("filter", "Employee CSV: two-clause filter, average pay by job", [data.EMP],
             "groupby -w 'sal > 2000 and deptno <> 20' -g job "
             "-a 'avg(sal + coalesce(comm, 0))' {0}",
             [DuckDB("select job, avg(sal + coalesce(comm, 0)) from t "
                     "where sal > 2000 and deptno <> 20 group by job order by job"),
              Polars("t.filter(col('sal') > 2000, col('deptno') != 20).group_by('job')"
                     ".agg((col('sal') + col('comm').fill_null(0)).mean()).sort('job')")], 3),
        Race("1brc", "One Billion Row Challenge layout: min, avg, max", [data.WEATHER],
             "groupby -g 1 -a 'min(c2), avg(c2), max(c2)' --out-header {0}",
             [DuckDB("select station, min(degrees), avg(degrees), max(degrees) from t "
                     "group by station order by station"),
              Polars("t.group_by('station').agg(low=pl.min('degrees'), mean=pl.mean('degrees'), "
                     "high=pl.max('degrees')).sort('station')")], 3),
        summed("q1", "q1: sum, 100 groups", data.GROUPS, 3, "id1", "v1"),
        summed("q2", "q2: sum, two keys", data.GROUPS, 3, "id1,id2", "v1"),
        grouped("q4", "q4: three averages", data.GROUPS, 3, "id4", "avg(v1), avg(v2), avg(v3)",
                "pl.mean('v1', 'v2', 'v3')"),
        grouped("q9", "q9: correlation", data.GROUPS, 2, "id2,id4", "pow(corr(v1, v2), 2)",
                "pl.corr('v1', 'v2') ** 2"),
        Race("join", "Join to a table a hundredth the size, then sums", [data.GROUPS, data.REGIONS],
             "groupby --join {1} --on id6 -g region -a 'sum(v1), sum(v3)' {0}",
             [DuckDB("select region, sum(v1), sum(v3) from t join u using (id6) "
                     "group by region order by region"),
              Polars("t.join(u, on='id6').group_by('region').agg(pl.sum('v1', 'v3'))"
                     ".sort('region')")], 2),
        Race("to-hdf5", "Convert CSV to HDF5", [data.GROUPS], "convert {0}", [Converter()], None,
             suffix=".h5"),
        Race("to-csv", "Convert HDF5 to CSV", [data.GROUPS_H5], "convert {0}", [Converter()], None),
    ],
    "shuffle": [
        grouped("q3", "q3: sum and average, many text keys", data.GROUPS, 2, "id3",
                "sum(v1), avg(v3)", "pl.sum('v1'), pl.mean('v3')"),
        grouped("q5", "q5: three sums, many integer keys", data.GROUPS, 2, "id6",
                "sum(v1), sum(v2), sum(v3)", "pl.sum('v1', 'v2', 'v3')"),
        grouped("q6", "q6: median and standard deviation", data.GROUPS, 2, "id4,id5",
                "median(v3), stddev(v3)", "median=pl.median('v3'), sd=pl.std('v3')"),
        grouped("q7", "q7: range, many text keys", data.GROUPS, 2, "id3", "max(v1) - min(v2)",
                "pl.max('v1') - pl.min('v2')"),
        Race("q8", "q8: top 2 per group", [data.GROUPS], "topn -k 2 -g id6 --by v3 -s id6,v3 {0}",
             [DuckDB("select id6, unnest(max(v3, 2)) as v3 from t group by id6 "
                     "order by id6, v3 desc"),
              Polars("t.group_by('id6').agg(col('v3').top_k(2)).explode('v3')"
                     ".sort('id6', 'v3', descending=[False, True])")], 2),
        grouped("q10", "q10: a group per row", data.GROUPS, 2, ALL_KEYS, "sum(v3), count()",
                "pl.sum('v3'), pl.len()"),
        Race("sort", "Full sort on two keys", [data.GROUPS], SORT,
             [DuckDB("from t order by id4, id3"), Polars("t.sort('id4', 'id3')")], 2,
             ["id4", "id3"], keeps_all_rows=True),
    ],
    "text": [
        summed("quoted", "CRLF, quoted commas and line breaks", data.QUOTED, 3, "key", "amount"),
        summed("decimal-comma", "Decimal commas", data.DECIMAL_COMMA, 2, "key", "amount"),
        Race("padded", "Padded cells", [data.PADDED], "groupby -g key -a 'sum(amount)' {0}",
             [DuckDB("select trim(key), sum(amount) from t group by key order by 1"),
              Polars("t.group_by('key').agg(pl.sum('amount'))"
                     ".with_columns(col('key').str.strip_chars()).sort('key')")], 2),
        summed("exponents", "Floats with exponents", data.EXPONENTS, 2, "key", "amount"),
        summed("non-ascii", "Non-ASCII keys", data.NON_ASCII, 2, "key", "amount"),
        summed("wide", "300 columns", data.WIDE, 2, "x7", "x250"),
        summed("gzip-one", "One gzip file", data.ONE_GZIP, 2, "key", "amount"),
        summed("gzip-many", "32 gzip files", data.MANY_GZIP, 2, "key", "amount"),
    ],
    "hdf5": [
        hdf5_summed("compound", "Compound table: sums by key", data.EVENTS, 2,
                    "record_sums events sensor charge"),
        fastest("magnitude", "N×3 floats: top 10 by magnitude", data.PARTICLES),
        replace(FLOAT_SUMS, needs=["sensor", "energy"]),
        hdf5_summed("string-keys", "Sums by string key", data.TAGS, 2, "text_sums tag hits"),
        Race("grid", "Compressed 3-D grid: top 10 cells", [data.GRID], "topn -k 10 -t /kelvin {0}",
             [NumPy("top_cells kelvin")], 2),
        fastest("snapshot", "Snapshot in 500 files: top 10 by magnitude", data.SNAPSHOT),
    ],
    "untuned": [replace(job, through_library=True) for job in [
        Race("rising", "Rising integers, one a line: top 10", [data.RISING],
             "topn -k 10 --out-header {0}",
             [DuckDB("from t order by value desc limit 10"),
              Polars("t.top_k(10, by='value').sort('value', descending=True)")], 3),
        top("rising-many", "Rising column: top 100,000", data.TICKS, "seq", 100_000),
        Race("rising-groups", "Rising column: top 3 of each of 1,000 groups", [data.TICKS],
             "topn -k 3 -g sensor --by seq -s sensor,seq {0}",
             [DuckDB("select sensor, unnest(max(seq, 3)) as seq from t group by sensor "
                     "order by sensor, seq desc"),
              Polars("t.group_by('sensor').agg(col('seq').top_k(3)).explode('seq')"
                     ".sort('sensor', 'seq', descending=[False, True])")], 2),
        top("ties", "Top 10 when all rows tie", data.TICKS, "status"),
        top("digits-top", "17-digit floats: top 10", data.TICKS, "reading"),
        summed("digits-sums", "17-digit floats: sums", data.TICKS, 2, "sensor", "reading"),
        summed("tiny-sums", "17-digit floats with exponents: sums", data.TICKS, 2, "sensor",
               "flux"),
        top("text-top", "Top 10 by a text", data.VISITS, "visitor"),
        top("date-top", "Top 10 by a date", data.VISITS, "day"),
        summed("long-keys", "Sums by 10,000 keys of 55 bytes", data.VISITS, 2, "url", "millis"),
        top("wide-top", "Top 1,000 rows of 300 columns", data.WIDE, "x250", 1000),
        Race("sparse", "95% of cells missing: averages", [data.SPARSE],
             "groupby -g x3 -a 'avg(x7), avg(x15)' {0}",
             [DuckDB("select x3, avg(x7), avg(x15) from t group by x3 order by x3"),
              Polars("t.group_by('x3').agg(pl.mean('x7', 'x15')).sort('x3', nulls_last=True)")], 2),
        Race("to-jsonl", "A fifth of the rows as JSON Lines", [data.VISITS],
             "convert -w 'millis <= 1000' {0}",
             [DuckDB("from t where millis <= 1000"), Polars("t.filter(col('millis') <= 1000)")], 2,
             suffix=".jsonl"),
        by_halo("halo-sums", "HDF5: float sums, a group per four rows", "halo", "sum"),
        by_halo("halo-var", "The same with variances", "halo", "var"),
        by_halo("hash-sums", "The same sums by 64-bit hashes", "hash", "sum"),
        Race("hash-count", "HDF5: distinct count of 64-bit hashes", [data.HALOES],
             "groupby -a 'count_distinct(hash)' {0}", [Polars("t.select(pl.n_unique('hash'))")], 2),
    ]],
    "options": briefly([
        Race("all-ties", "`--ties` that keeps every row", [data.TICKS],
             "topn -k 10 --ties --by status -s seq,status {0}",
             [Polars("t.select('seq', 'status')"
                     ".filter(col('status') >= col('status').top_k(10).min())")], 2),
        asked("distinct", "`--distinct`: the last 1,000 different texts", [data.VISITS],
              "topn -k 1000 --distinct --by url -s url {0}",
              "select distinct url from t order by url desc limit 1000",
              "t.select('url').unique().top_k(1000, by='url').sort('url', descending=True)"),
        asked("having", "`--having` over 5.5M text keys", [data.VISITS],
              "groupby -g visitor -a 'count()' --having 'max(millis) = 5000' {0}",
              "select visitor, count(*) from t group by 1 having max(millis) = 5000 order by 1",
              "t.group_by('visitor').agg(pl.len(), pl.max('millis')).filter(millis=5000)"
              ".drop('millis').sort('visitor')"),
        asked("big-join", "`--left-join` of a table with itself", [data.TICKS, data.TICKS],
              "groupby --left-join {1} --on seq -g sensor -a 'sum(right_reading)' {0}",
              "select t.sensor, sum(u.reading) from t left join u using (seq) "
              "group by 1 order by 1",
              "t.join(u, on='seq', how='left').group_by('sensor').agg(pl.sum('reading_right'))"
              ".sort('sensor')"),
        asked("words", "`--words`: the 100 commonest", [data.PROSE],
              "groupby --words -g word -a 'count()' --by count -k 100 --out-header {0}",
              "select word, count(*) from (select unnest(string_split(line, ' ')) as word from t) "
              "group by 1 order by 2 desc, 1 limit 100",
              "t.select(col('line').str.split(' ').explode()).group_by('line').agg(pl.len())"
              ".sort('len', 'line', descending=[True, False]).head(100)"),
        asked("null", "`--null`, and `--type` with a date format", [DATED_VISITS],
              "groupby --null millis=1 --type day=date:%Y-%m-%d -g day -a 'avg(millis)' {0}",
              "select day, avg(nullif(millis, 1)) from t group by 1 order by 1",
              "t.group_by('day').agg(col('millis').replace(1, None).mean()).sort('day')"),
        sales("bad-rows", "`--bad-rows skip`, one row in 100", data.SPOILT, "--bad-rows skip"),
        sales("latin1", "`--encoding latin1`", data.LATIN1, "--encoding latin1"),
        sales("zstd", "One zstd file", data.ZSTD),
        asked("quantiles", "Two quantiles of 17-digit floats, by key", [data.TICKS],
              "groupby -g sensor -a 'quantile(reading, 0.1), quantile(reading, 0.9)' {0}",
              "select sensor, q[1], q[2] from (select sensor, "
              "quantile_cont(reading, [0.1, 0.9]) as q from t group by 1) order by 1",
              "t.group_by('sensor').agg(low=col('reading').quantile(0.1, 'linear'), "
              "high=col('reading').quantile(0.9, 'linear')).sort('sensor')"),
        asked("var-corr", "Their variance and correlation", [data.TICKS],
              "groupby -g sensor -a 'var(reading), corr(reading, flux)' {0}",
              "select sensor, var_samp(reading), corr(reading, flux) from t group by 1 order by 1",
              "t.group_by('sensor').agg(v=pl.var('reading'), c=pl.corr('reading', 'flux'))"
              ".sort('sensor')"),
        asked("text-count", "Distinct count of 5.5M texts", [data.VISITS],
              "groupby -a 'count_distinct(visitor)' {0}", "select count(distinct visitor) from t",
              "t.select(pl.n_unique('visitor'))"),
        by_formula("text-functions", "Sums by `upper(split_part(...))`", data.VISITS,
                   "upper(split_part(url, '/', 5))",
                   "col('url').str.split('/').list.get(4).str.to_uppercase()"),
        by_formula("date-functions", "Sums by year and month", DATED_VISITS,
                   "year(day) * 100 + month(day)",
                   "col('day').dt.year() * 100 + col('day').dt.month()"),
        asked("math", "A sum of `sin`, `ln` and `pow`", [data.TICKS],
              "groupby -a 'sum(sin(reading) * ln(flux) + pow(flux, 0.3))' {0}",
              "select sum(sin(reading) * ln(flux) + pow(flux, 0.3)) from t",
              "t.select((col('reading').sin() * col('flux').log() + col('flux') ** 0.3).sum())"),
        counted("like", "`like '%mirte%'`", "url like '%mirte%'",
                "col('url').str.contains('mirte', literal=True)"),
        counted("in", "`in` a list of 100 numbers", f"millis in {tuple(range(1, 5000, 50))}",
                "col('millis').is_in(range(1, 5000, 50))"),
    ]),
    "formats": briefly([
        Race("out-tsv", "CSV to TSV", [data.VISITS], "convert {0}", [Polars("t")], 2,
             suffix=".tsv"),
        Race("out-folder", "The same to a folder", [data.VISITS], "convert {0}", [Polars("t")], 2,
             suffix=""),
        Race("out-table", "The same aligned, by `-f table`", [data.VISITS],
             "convert -f table --no-out-header {0}",
             [Polars("t.collect(engine='streaming').lazy().select(pl.concat_str('day', "
                     "*(col(x).str.pad_end(col(x).str.len_chars().max()) "
                     "for x in ('visitor', 'url')), "
                     "col('millis').cast(pl.String).str.pad_start(4), separator='  '))")], 2,
             suffix=".txt"),
        Race("out-floats", "Computed 17-digit floats to CSV", [data.TICKS],
             "convert --let 'r = reading * flux' -s seq,r {0}",
             [Polars("t.select('seq', r=col('reading') * col('flux'))")], 2),
        Race("out-h5", "17-digit floats from CSV to HDF5", [data.TICKS], "convert {0}",
             [Converter()], 2, suffix=".h5"),
        Race("out-h5-gzip", "db-benchmark's table to HDF5, with `--compress`",
             [data.GROUPS.scaled(0.1)], "convert --compress {0}",
             [Converter(["--compress"])], 2, suffix=".h5"),
    ]),
    "small": [
        *small("1k", 1000),
        *small("100k", 100_000),
        recast(BareRace, summed("pipe", "Department sums from `cat`, through a pipe",
                                replace(data.PAYROLL, rows=4 * data.M, is_piped=True), 2, "deptno",
                                "sal"), most_runs=3),
    ],
    "cold": briefly([
        recast(ColdRace, summed("cold-csv", "CSV: sums by key", data.GROUPS, 2, "id1", "v1")),
        recast(ColdRace, FLOAT_SUMS, name="cold-h5", title="HDF5: float sums by key"),
    ]),
    "memory": [
        Budget("memory-sort", "Full sort", [data.GROUPS], SORT),
        Budget("memory-groups", "A group per row", [data.GROUPS],
               f"groupby -g {ALL_KEYS} -a 'sum(v3), count()' {{0}}"),
        Budget("memory-median", "Ungrouped median and distinct count", [data.GROUPS],
               "groupby -a 'median(v3), count_distinct(v3)' {0}"),
        Budget("memory-top", "Top quarter of the rows (`-k 5M` of 20M)", [data.GROUPS],
               "topn -k {quarter} --by v3 {0}"),
        Budget("memory-join", "Join of the table with itself", [data.GROUPS],
               "groupby --join {0} --on id3,id6 -g id4 -a 'count(), sum(right_v3)' {0}"),
    ],
    "overheads": [
        ScanRate("pread", "Top-10 scan of contiguous HDF5, against plain `pread`",
                 [data.SALARIES_H5], TOP_SALARY, "sal"),
        StartUp("start-up", "Bare run on a 14-row file", [],
                "topn -k 3 --by sal data/employees.csv"),
        ManyFiles("parts", "Files of 1,000 rows, against one file of the same rows",
                  [data.PAYROLL_PARTS, data.PAYROLL_WHOLE], "groupby -g deptno -a 'sum(sal)' {0}"),
        SameJob("library-job", "Department sums through the shared library, against the command",
                [data.EMP], "groupby -g deptno -a 'sum(sal)' {0}"),
    ],
    "callbacks": [
        Callbacks("wordcount", "Word count with a combiner, 500,000 words by Zipf's law",
                  [data.PROSE], "words"),
        Callbacks("graph", "Reversing a random graph: every pair is shuffled", [], "graph",
                  30 * data.M),
    ],
    "arrays": [
        ArrayCall("array-top", "`mpimr_top_run`, doubles", [], "top", 100 * data.M),
        ArrayCall("array-top-f32", "The same on floats", [], "top-f32", 200 * data.M),
        ArrayCall("array-top-strided", "The same on a member of 48-byte structures", [],
                  "top-strided", 20 * data.M),
        ArrayCall("array-top-rising", "The same on rising doubles", [], "top-rising", 100 * data.M),
        ArrayCall("array-job-top", "A `topn` job, run again", [], "job-top", 100 * data.M, False),
        ArrayCall("array-job-sums", "A `groupby` job, run again: exact sums, 100 groups", [],
                  "job-sums", 50 * data.M, False),
    ],
}
# fmt: on
