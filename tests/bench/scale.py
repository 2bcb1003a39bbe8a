"""How the time of commands grows with the number of tables, and with that of snapshots."""
import random
import resource
import shutil
from datetime import date, timedelta

from timing import print_heading, print_row, run_once

ROWS = 20
ALL = "ALL"  # stands for the names of all datasets

# By its name, each case has two sizes, the name of a file, and commands in the order of running.
CASES = {
    "tables": ((1250, 5000), "t{}.csv".format,
               ["list", "show t0", "diff t0", "history t0", "check t0", f"check {ALL}",
                "discover", "drop t1", "prune --keep 0"]),
    "loads": ((250, 1000), lambda number: f"t0_{date(2020, 1, 1) + timedelta(number)}.csv",
              ["list", "show t0", "diff t0", "history t0", "check t0", "discover t0", "drop t0@1",
               "prune --keep 1"]),
}


def write_table(path, number):
    chance = random.Random(number)
    path.write_text("id,code,status,placed_on,total\n" + "".join(
        f"{number * ROWS + row},T{number}-{row % 7},{chance.choice(['new', 'paid'])},"
        f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02},{chance.random() * 900:.2f}\n"
        for row in range(ROWS)))


def processor_seconds(command):
    """Each load waits for the disk, which would hide how the work grows."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_once(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(bench, count, name_file, commands):
    """Each command runs once, since it changes the workbench or takes long."""
    folder = bench.folder / "scale"
    folder.mkdir(exist_ok=True)
    for number in range(count):
        write_table(folder / name_file(number), number)
    bench.kept.unlink(missing_ok=True)
    names = " ".join(f"t{number}" for number in range(count))
    steps = {"profile FOLDER": ["profile", folder],
             "profile FILE": ["profile", folder / name_file(0)],
             **{command: command.replace(ALL, names).split() for command in commands}}
    seconds = {name: processor_seconds([*bench.assay, *step]) for name, step in steps.items()}
    shutil.rmtree(folder)
    return seconds


def run(bench):
    for case, (counts, name_file, commands) in CASES.items():
        few, many = [measure(bench, count, name_file, commands) for count in counts]
        print_heading("Command", *[f"{count:,} {case}, CPU s" for count in counts], "Times as long")
        for command in few:
            print_row(f"`{command}`", f"{few[command]:.3f}", f"{many[command]:.3f}",
                      f"{many[command] / few[command]:.1f}")
