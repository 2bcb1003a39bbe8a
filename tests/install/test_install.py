"""Installs from a clone and from its package, into folders, and uses both with the clone gone."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MAINTAINER = "Data team <data@example.com>"
# An outer make would pass its own variables on.
ENV = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "LC_ALL": "C.UTF-8"}


def run(*command, exit=0, **settings):
    done = subprocess.run(command, env=ENV, capture_output=True, text=True, **settings)
    assert done.returncode == exit, done.stdout + done.stderr
    return done.stderr if exit else done.stdout


def make(clone, *arguments, **settings):
    """Runs make under a private umask, which must not affect what is installed."""
    return run("make", f"-j{os.cpu_count()}", "CFLAGS=-O0", *arguments, cwd=clone, umask=0o077,
               **settings)


def clone_of_the_working_tree(folder):
    git = ["git", f"--git-dir={folder}/origin", f"--work-tree={ROOT}"]
    run("git", "init", "--bare", folder / "origin")
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "test")
    run("git", "clone", (folder / "origin").as_uri(), folder / "clone", umask=0o077)
    return folder / "clone"


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Makes everything that needs the clone, and then removes the clone."""
    folder = tmp_path_factory.mktemp("install")
    clone = clone_of_the_working_tree(folder)
    make(clone, "install", f"PREFIX={folder}/my prefix")
    make(clone, "install", f"DESTDIR={folder}/staged")
    make(clone, "deb", f"DEB_MAINTAINER={MAINTAINER}")
    [package] = clone.glob("build/assay_*.deb")
    package.rename(folder / "assay.deb")

    shutil.copytree(folder / "staged", folder / "uninstalled")
    (folder / "uninstalled/usr/local/bin/other").touch()
    make(clone, "uninstall", f"DESTDIR={folder}/uninstalled")
    (folder / "refusal").write_text(make(clone, "install", "PREFIX=~/.local", exit=2))
    shutil.rmtree(clone)
    shutil.rmtree(folder / "origin")
    return folder


def check_installation(prefix, folder):
    assay, manual = prefix / "bin/assay", prefix / "share/doc/assay"
    profile = run(assay, "profile", manual / "docs/samples/orders.csv", cwd=folder)
    assert "241 rows, 11 columns" in profile
    run(assay, "report", "-o", "report.html", cwd=folder)
    assert "ordered_on" in (folder / "report.html").read_text(encoding="utf-8")
    example = manual / "scripts/examples/export_dictionary.lua"
    assert "ordered_on" in run(assay, "export", example, cwd=folder)

    assert "--no-rows" in run("man", "-M", prefix / "share/man", "assay")
    completions = prefix / "share/bash-completion/completions/assay"
    assert "assay" in run("bash", "-c", 'source "$0" && complete -p assay', completions)
    for link in re.findall(r"\]\((docs/[^)#]+)", (manual / "README.md").read_text("utf-8")):
        assert (manual / link).is_file()
    assert {path.stat().st_mode & 0o777 for path in prefix.rglob("*")} == {0o644, 0o755}


def test_an_installation_from_a_clone_works(made, tmp_path):
    check_installation(made / "my prefix", tmp_path)


def test_destdir_stages_the_same_files(made):
    assert files_in(made / "staged") == {f"usr/local/{f}" for f in files_in(made / "my prefix")}


def test_uninstall_removes_all_of_assay_and_nothing_else(made):
    assert files_in(made / "uninstalled") == {"usr/local/bin/other"}
    assert not list((made / "uninstalled").rglob("*assay*"))


def test_a_prefix_that_the_shell_left_unexpanded_is_refused(made):
    assert "PREFIX must start with /" in (made / "refusal").read_text()


def test_an_installation_from_the_package_works(made, tmp_path):
    # With a copy of the system's list of packages, dpkg checks the dependencies.
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", root / "var/lib/dpkg")
    dpkg = ["dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-not-root"]
    run(*dpkg, "--install", made / "assay.deb")
    check_installation(root / "usr", tmp_path)
    assert {"share/zsh/vendor-completions/_assay",
            "share/fish/vendor_completions.d/assay.fish"} < files_in(root / "usr")
    assert run(*dpkg, "--verify", "assay") == ""
    run(*dpkg, "--remove", "assay")
    assert not (root / "usr").exists()


def test_the_package_names_its_version_and_every_library(made):
    def field(name):
        return run("dpkg-deb", "--field", made / "assay.deb", name).strip()

    assay = made / "my prefix/bin/assay"
    assert run(assay, "--version") == f"assay {field('Version')}\n"
    assert f"\n## {field('Version')}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert field("Maintainer") == MAINTAINER
    libraries = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", assay))
    depends = {entry.split()[0] for entry in field("Depends").split(",")}
    assert "libsqlite3.so.0" in libraries
    for library in libraries:
        owners = re.findall(r"^[^:]+", run("dpkg-query", "--search", f"*/{library}"), re.M)
        assert depends & set(owners), library
