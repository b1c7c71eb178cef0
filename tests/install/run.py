#!/usr/bin/env python3
"""Installs from the tarball and from a git clone, deletes the source, and uses what is left."""

import os
import re
import subprocess
import sys
from pathlib import Path
from shlex import quote
from shutil import copy, rmtree
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.launch import ROOT, launch, on_ranks

MAKE = f"make --silent -j{os.cpu_count()} CFLAGS='-O0 -pipe'"
ENVIRONMENT = {
    name: text for name, text in os.environ.items() if not name.startswith(("MAKE", "DESTDIR"))
}


def shell(command, folder, **variables):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command],
        cwd=folder,
        env=ENVIRONMENT | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


def run(program, ranks, folder, *arguments):
    status, stdout, stderr = launch([*on_ranks(program, ranks), *arguments], folder)
    assert status == 0, f"{program} {arguments}: exit status {status}\n{stderr}"
    return stdout


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]


def install_twice(work, prefixes):
    """The second prefix is reached through DESTDIR. Returns the tarball."""
    tarball = Path(shell(f"{MAKE} dist DIST_FOLDER={quote(str(work))}", ROOT).strip())
    name = tarball.name.removesuffix(".tar.gz")
    assert re.fullmatch(r"mpimr-\d+\.\d+\.\d+", name), tarball
    # A repository of the files as they are now, which need not be committed, nor in git at all.
    shell(
        f"""tar xf {name}.tar.gz
        cp -r {name} origin
        git -C origin init --quiet
        git -C origin add .
        git -C origin -c user.name=test -c user.email=test@example.invalid commit --quiet -m test
        git clone --quiet "file://$PWD/origin" clone
        diff -r -x .git {name} clone""",
        work,
    )
    shell(f"{MAKE} install PREFIX={quote(str(prefixes[0]))}", work / name)
    # The sources are the same, so the clone need not compile them again.
    (work / name / "build").rename(work / "clone/build")
    shell(f"{MAKE} install DESTDIR=../stage PREFIX={quote(str(prefixes[1]))}", work / "clone")
    assert not prefixes[1].exists()
    (work / "stage" / prefixes[1].relative_to("/")).rename(prefixes[1])
    assert not files_in(work / "stage")
    for folder in name, "origin", "clone":
        rmtree(work / folder)
    return tarball


def check_command(prefix, folder):
    program = prefix / "bin/mpimr"
    run(program, 1, folder, "gen", "numbers", "--rows", "5000", "--keys", "7", "-o", "data.h5")
    assert run(program, 3, folder, "topn", "-k", "2", "data.h5") == "value\n7\n7\n"
    scripts = prefix / "share/mpimr/slurm"
    found = shell('source "$scripts/common.sh"; realpath "$MPIMR"', folder, scripts=scripts)
    assert found == f"{program}\n"
    assert os.access(scripts / "chain", os.X_OK) and (scripts / "topn.sbatch").is_file()


def check_example(prefix, folder):
    copy(ROOT / "examples/wordcount.c", folder)
    (folder / "book.txt").write_text("to be or\nnot to be\n")
    (folder / "user.cc").write_text("#include <mpimr.h>\nint main() { mpimr_job_free(0); }\n")
    # eval, because pkg-config escapes the blank in a prefix.
    shell(
        """eval "cc wordcount.c $(pkg-config --cflags --libs mpimr) -o shared"
        eval "mpicc wordcount.c -Wl,--as-needed -l:libmpimr.a \
            $(pkg-config --static --cflags --libs mpimr) -o static"
        eval "mpicxx -std=c++11 -DOMPI_SKIP_MPICXX -Wall -Wextra -Wpedantic -Werror user.cc \
            $(pkg-config --cflags --libs mpimr) -o user"
        ./user""",
        folder,
        PKG_CONFIG_PATH=prefix / "lib/pkgconfig",
    )
    assert re.search(r"\[libmpimr\.so\.\d", shell("readelf -d shared", folder))
    assert "[libmpimr" not in shell("readelf -d static", folder)
    for program, ranks in ("shared", 3), ("static", 1):
        assert run(folder / program, ranks, folder, "book.txt") == "be\t2\nnot\t1\nor\t1\nto\t2\n"


def check_symbols(prefix):
    def names(options):
        return {line.split()[-1] for line in shell(f"nm -A {options}", prefix / "lib").splitlines()}

    header = (prefix / "include/mpimr.h").read_text()
    declared = set(re.findall(r"^MPIMR_API .*?(mpimr_\w+)\(", header, re.MULTILINE))
    for options in "--dynamic libmpimr.so", "libmpimr.a":
        exported = names(f"--extern-only --defined-only {options}")
        assert exported == declared, exported ^ declared
    unwelcome = (
        r"_?exit|abort|__assert_fail|P?MPI_(Init|Init_thread|Finalize|Abort)|ompi_mpi_comm_world|std(out|err)"
        r"|(__)?v?printf(_chk)?|puts|putchar|perror|signal|sigaction|(set|put|unset)env|setlocale"
        r"|chdir|umask|s?rand|strtok|localtime|gmtime"
    )
    calls = [name for name in names("--undefined-only libmpimr.a") if re.fullmatch(unwelcome, name)]
    assert not calls, f"a guest may not use {calls}"
    table = shell("objdump --syms libmpimr.a", prefix / "lib")
    assert " O .rodata" in table
    state = re.findall(r" (?:\.t?bss|\.t?data(?!\.rel\.ro)|\*COM\*)\S*\t0*[1-9a-f].*", table)
    assert not state, f"writable globals: {state}"


def check_help(prefix):
    options = set(re.findall(r"^ +(?:-., )?(--[\w-]+)", shell("bin/mpimr help topn", prefix), re.M))
    page = shell("man --warnings=w -M share/man mpimr 2>&1", prefix, LC_ALL="C", MANWIDTH=100)
    assert page.startswith("MPIMR(1)") and "warning" not in page, page
    assert options <= set(re.findall(r"--[\w-]+", page)) and "-a 'sum(c6)' in/" in page

    def complete(*words):
        script = f"""source share/bash-completion/completions/mpimr; set +e
            COMP_WORDS=({" ".join(map(quote, words))}) COMP_CWORD={len(words) - 1}
            _mpimr mpimr {quote(words[-1])} {quote(words[-2])}; echo "${{COMPREPLY[@]}}" """
        return shell(script, prefix).split()

    assert complete("mpimr", "g") == ["groupby", "gen"]
    assert set(complete("mpimr", "topn", "--")) == options | {"--help"}
    assert complete("mpimr", "sort", "--bad-rows", "") == ["fail", "skip"]
    assert complete("mpimr", "gen", "n") == ["numbers"]
    assert complete("mpimr", "topn", "-o", "") == []


def check_uninstall(work, tarball, prefixes):
    settings = prefixes[1] / "share/mpimr/slurm/site.sh"
    settings.write_text("module load openmpi\n")
    shell(f"tar xf {tarball.name}", work)
    source = work / tarball.name.removesuffix(".tar.gz")
    for prefix in prefixes:
        shell(f"{MAKE} uninstall PREFIX={quote(str(prefix))}", source)
    assert not files_in(prefixes[0]) and not (prefixes[0] / "share/mpimr").exists()
    assert files_in(prefixes[1]) == [settings]


def main():
    with TemporaryDirectory(prefix="mpimr-install-") as name:
        work = Path(name).resolve()
        prefixes = [work / "from-tarball", work / "from clone"]
        tarball = install_twice(work, prefixes)
        for prefix in prefixes:
            with TemporaryDirectory(dir=work) as folder:
                check_command(prefix, Path(folder))
                check_example(prefix, Path(folder))
        check_symbols(prefixes[0])
        check_help(prefixes[0])
        check_uninstall(work, tarball, prefixes)
    print("installation passed")


if __name__ == "__main__":
    main()
