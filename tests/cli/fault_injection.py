"""Makes file operations fail. Most functions return variables for `assay(..., env=...)`."""
import ctypes
import functools
import os
import subprocess
import tempfile
from pathlib import Path

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


@functools.cache
def build_folder():
    folder = tempfile.TemporaryDirectory()
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE",
                    "-o", f"{folder.name}/fault_injection.so",
                    Path(__file__).with_suffix(".c"), "-ldl"], check=True)
    return folder


def preload(folder, **settings):
    # ASan would otherwise insist on being loaded first.
    return {"LD_PRELOAD": f"{build_folder().name}/fault_injection.so",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "FAULT_FOLDER": f"{folder.resolve()}/",
            **{f"FAULT_{name.upper()}": str(value) for name, value in settings.items()}}


def disk_with(folder, free, **settings):
    """Simulates a disk that holds only this folder, and has `free` bytes left."""
    used = sum(path.stat().st_blocks * 512 for path in folder.iterdir() if path.is_file())
    return preload(folder, capacity=used + free, **settings)


def kill_at(folder, change):
    """Kills assay before its nth write, truncation, rename or deletion. 0 only counts them."""
    return preload(folder, kill_at=change)


def count_of_changes(done):
    return int(done.stderr.rpartition("changes: ")[2])


def cut_while_read(path):
    return preload(path.parent, cut=path.resolve())


def obey_file_modes():
    """A `preexec_fn` that stops root from writing to read-only files."""
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0):
        raise OSError("root cannot give up CAP_DAC_OVERRIDE here")
