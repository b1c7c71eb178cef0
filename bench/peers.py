"""The peers' command lines. Each is a Python process that imports only its own library."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bench.datasets import Dataset
from bench.timing import CORES

HERE = Path(__file__).parent
Inputs = Sequence[tuple[Dataset, Path]]
# What a query calls its job's inputs.
TABLE_NAMES = ("t", "u")
# How each writes a file of that suffix. A folder has none.
DUCKDB_STYLES = {".csv": "header", ".jsonl": "format json"}
POLARS_SINKS = {
    ".csv": "sink_csv({}",
    ".tsv": "sink_csv({}, separator='\\t'",
    ".txt": "sink_csv({}, include_header=False",
    ".jsonl": "sink_ndjson({}",
    "": "sink_csv(pl.PartitionBy({}, approximate_bytes_per_file=1 << 40), "
    "separator='\\t', include_header=False",
}


class Peer(Protocol):
    @property
    def name(self) -> str: ...

    def words(self, inputs: Inputs, output: Path) -> list[str]: ...


def files(path: Path) -> str:
    return str(path / "*" if path.is_dir() else path)


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass(frozen=True)
class DuckDB:
    query: str
    name: str = "DuckDB"

    def words(self, inputs: Inputs, output: Path) -> list[str]:
        types = {"int": "INTEGER", "float": "DOUBLE", "text": "VARCHAR", "date": "DATE"}
        views = []
        for table, (data, path) in zip(TABLE_NAMES, inputs, strict=False):
            columns = {name: types[kind] for name, kind in data.columns.items()}
            quote = sql_text('"' if data.has_quotes else "")
            source = "/dev/stdin" if data.is_piped else files(path)
            views.append(
                f"{table} as (from read_csv({sql_text(source)}, auto_detect=false, "
                f"columns={columns}, header={data.has_header}, delim='{data.separator}', "
                f"quote={quote}, escape={quote}, encoding='{data.encoding}', "
                f"ignore_errors={data.has_bad_rows}, "
                f"decimal_separator='{',' if data.has_decimal_comma else '.'}'))"
            )
        style = DUCKDB_STYLES[output.suffix]
        sql = f"copy (with {', '.join(views)} {self.query}) to {sql_text(str(output))} ({style})"
        code = f"import duckdb; duckdb.connect(config={{'threads': {CORES}}}).execute({sql!r})"
        return [sys.executable, "-c", code]


def polars_source(data: Dataset, path: Path) -> str:
    """Polars scans only files and bytes, and only UTF-8."""
    if data.is_piped:
        return "open(0, 'rb').read()"
    if data.encoding != "utf-8":
        return f"open({str(path)!r}, 'rb').read().decode({data.encoding!r}).encode()"
    return repr(files(path))


@dataclass(frozen=True)
class Polars:
    query: str
    name: str = "Polars"

    def words(self, inputs: Inputs, output: Path) -> list[str]:
        types = {"int": "pl.Int32", "float": "pl.Float64", "text": "pl.String", "date": "pl.Date"}
        lines = ["import polars as pl; from polars import col"]
        for table, (data, path) in zip(TABLE_NAMES, inputs, strict=False):
            if path.suffix == ".h5":
                lines.append(
                    f"import h5py; file = h5py.File({str(path)!r})\n"
                    f"{table} = pl.LazyFrame({{name: file[name][:] for name in file "
                    f"if repr(name) in {self.query!r}}})"
                )
                continue
            schema = ", ".join(f"{name!r}: {types[kind]}" for name, kind in data.columns.items())
            quote = '"' if data.has_quotes else None
            lines.append(
                f"{table} = pl.scan_csv({polars_source(data, path)}, schema={{{schema}}}, "
                f"has_header={data.has_header}, separator={data.separator!r}, "
                f"quote_char={quote!r}, decimal_comma={data.has_decimal_comma}, "
                f"ignore_errors={data.has_bad_rows})"
            )
        sink = POLARS_SINKS[output.suffix].format(repr(str(output)))
        lines.append(f"({self.query}).{sink}, engine='streaming')")
        return [sys.executable, "-c", "\n".join(lines)]


@dataclass(frozen=True)
class NumPy:
    query: str  # a function of hdf5_peer.py and its arguments
    name: str = "h5py"

    def words(self, inputs: Inputs, output: Path) -> list[str]:
        module = {"h5py": "h5py", "PyTables": "tables"}[self.name]
        function, *arguments = self.query.split()
        paths = [str(inputs[0][1]), str(output)]
        return [sys.executable, str(HERE / "hdf5_peer.py"), module, function, *paths, *arguments]


@dataclass(frozen=True)
class Converter:
    options: Sequence[str] = ()
    name: str = "Polars + h5py"

    def words(self, inputs: Inputs, output: Path) -> list[str]:
        paths = [str(inputs[0][1]), str(output)]
        return [sys.executable, str(HERE / "convert_peer.py"), *paths, *self.options]
