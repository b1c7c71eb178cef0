"""A random job: its files, its arguments, and the query that gives the same rows in SQLite."""

from expressions import Expressions
from oracle import connect, printed
from tables import joined_columns, key_columns, main_columns, random_table


class Job:
    def __init__(self, rng, folder, count):
        self.rng = rng
        self.database = connect()
        self.arguments = []
        self.kinds = {}  # of every column that the job can name
        self.cells = set()  # the columns that print as they were read
        self.keys = []  # the columns that it can group by
        self.read(folder, count)
        self.compute()
        command = rng.choice(["topn", "topn", "topn", "sort", "convert"] + ["groupby"] * 4)
        self.arguments.insert(0, command)
        self.query = self.group() if command == "groupby" else self.rank(command)

    def add_columns(self, table, alias, left_out=()):
        """Returns what to select from the table."""
        selected = []
        for column in table.columns:
            if column.name not in left_out:
                name = f"right_{column.name}" if column.name in self.kinds else column.name
                self.kinds[name] = column.kind
                self.cells.add(name)
                if column.kind == "text" and not any(table.values[column.name]):
                    # With no value to go by, it would count as numbers.
                    self.arguments += ["--type", f"{name}=text"]
                self.keys += [name] * column.is_key
                selected += [f"{alias}.{column.name}{end} as {name}{end}" for end in ("", "_cell")]
        return ", ".join(selected)

    def read(self, folder, count):
        rng = self.rng
        keys = key_columns(rng)
        main = random_table(rng, main_columns(rng, keys), count)
        main.load(self.database, "l")
        self.arguments += main.write(rng, folder, "main", rng.choice([1, 1, 3]))
        left = self.add_columns(main, "l")
        self.rows = f"select l.rowid as position, {left} from l"
        if rng.random() < 0.3:
            other = random_table(rng, joined_columns(keys), rng.choice([0, 3, 12]))
            other.load(self.database, "r")
            on = rng.choice([["k"], ["tag"], ["k", "tag"]])
            join = rng.choice(["join", "left-join"])
            self.arguments += [
                f"--{join}",
                *other.write(rng, folder, "other"),
                "--on",
                ",".join(on),
            ]
            self.rows = (
                f"select l.rowid * 100 + coalesce(r.rowid, 0) as position, {left},"
                f" {self.add_columns(other, 'r', on)}"
                f" from l {join.replace('-', ' ')} r using ({', '.join(on)})"
            )

    def compute(self):
        rng = self.rng
        self.expressions = Expressions(rng, self.kinds | {"_row": "exact"})
        self.rows = f"select *, id as _row from ({self.rows})"
        for name in ["u", "v"][: rng.choice([0, 0, 1, 2])]:
            kind = rng.choice(["exact", "exact", "float", "text", "bool", "date"])
            term = self.expressions.term(kind, rng.randint(1, 3))
            self.arguments += ["--let", f"{name} = {term.text}"]
            self.rows = f"select *, {term.sql} as {name} from ({self.rows})"
            self.kinds[name] = kind
            self.keys.append(name)
            if kind != "exact":  # it may be too long to multiply again
                self.expressions.columns[name] = kind
        if rng.random() < 0.45:
            term = self.expressions.term("bool", rng.randint(0, 2))
            self.arguments += ["--where", term.text]
            self.rows = f"select * from ({self.rows}) where {term.sql}"

    def key(self, name):
        """Empty text counts as missing in a key."""
        return f"nullif({name}, '')"

    def shown(self, name):
        """The SQL that gives an output column, and its kind."""
        return (f"{name}_cell", "text") if name in self.cells else (name, self.kinds[name])

    def choose_groups(self, counts):
        groups = self.rng.sample(self.keys, self.rng.choice(counts))
        self.arguments += ["-g", ",".join(groups)] * bool(groups)
        return groups

    def choose_order(self, names, default):
        """Adds --by, and returns its keys and the terms of an `order by`."""
        names = self.rng.sample(names, min(len(names), self.rng.choice([1, 1, 2, 3])))
        ways = [self.rng.choice(["", "asc", "desc"]) for _ in names]
        pairs = list(zip(names, ways, strict=True))
        self.arguments += ["--by", ",".join(f"{n}:{way}" if way else n for n, way in pairs)]
        return names, [f"{self.key(n)} {way or default} nulls last" for n, way in pairs]

    def choose_limit(self):
        limit = self.rng.choice([0, 1, 1, 2, 3, 10, 100, 5000])
        self.arguments += ["-k", str(limit)]
        return limit

    def choose_output(self, names):
        if self.rng.random() < 0.4:
            names = self.rng.sample(names, self.rng.randint(1, len(names)))
            self.arguments += ["--select", ",".join(names)]
        self.header = names
        self.output_kinds = [self.shown(name)[1] for name in names]
        return ", ".join(self.shown(name)[0] for name in names)

    def rank(self, command):
        rows, groups, order = self.rows, [], []
        if command != "convert":
            by, order = self.choose_order(list(self.kinds), "asc" if command == "sort" else "desc")
        if command == "topn":
            groups = [self.key(name) for name in self.choose_groups([0, 0, 0, 1, 1, 2])]
            mode = self.rng.choice(["", "", "--ties", "--distinct"])
            self.arguments += [mode] * bool(mode)
            if mode == "--distinct":
                same = ", ".join(groups + [self.key(name) for name in by])
                copy = f"row_number() over (partition by {same} order by position)"
                rows = f"select * from (select *, {copy} as copy from ({rows})) where copy = 1"
            window = f"partition by {', '.join(groups)} " if groups else ""
            window += "order by " + ", ".join(order + ["position"] * (mode != "--ties"))
            rows = f"select *, rank() over ({window}) as place from ({rows})"
            rows = f"select * from ({rows}) where place <= {self.choose_limit()}"
        order = [f"{group} nulls last" for group in groups] + order + ["position"]
        output = self.choose_output(list(self.kinds))
        return f"select {output} from ({rows}) order by {', '.join(order)}"

    def group(self):
        rng = self.rng
        groups = self.choose_groups([0, 1, 1, 1, 2, 3])
        terms = {f"a{i}": self.expressions.aggregate() for i in range(rng.randint(1, 4))}
        self.arguments += ["-a", ", ".join(f"{t.text} as {name}" for name, t in terms.items())]
        self.kinds |= {name: term.kind for name, term in terms.items()}
        selected = [f"{self.key(name)} as {name}" for name in groups]
        selected += [f"{name}_cell" for name in groups if name in self.cells]
        selected += [f"{term.sql} as {name}" for name, term in terms.items()]
        rows = f"select {', '.join(selected)}, count(*) as size from ({self.rows})"
        rows += f" group by {', '.join(map(self.key, groups))}" if groups else ""
        if rng.random() < 0.3:
            numbers = [name for name, term in terms.items() if term.kind in ("exact", "float")]
            condition = rng.choice(["count() > 1", *(f"{name} >= 2" for name in numbers)])
            self.arguments += ["--having", condition]
            rows = f"select * from ({rows}) where {condition.replace('count()', 'size')}"
        names = groups + list(terms)
        rankable = [name for name in names if self.kinds[name] != "near"]
        order = self.choose_order(rankable, "desc")[1] if rankable and rng.random() < 0.4 else []
        order += [f"{name} nulls last" for name in groups] + ["size"]
        limit = self.choose_limit() if rng.random() < 0.3 else -1
        output = self.choose_output(names)
        return f"select {output} from ({rows}) order by {', '.join(order)} limit {limit}"

    def expected_rows(self):
        return [
            list(map(printed, row, self.output_kinds)) for row in self.database.execute(self.query)
        ]
