import argparse
import shlex
from pathlib import Path

from . import generate

parser = argparse.ArgumentParser(description="Write one random project to a new folder.")
parser.add_argument("seed", type=int)
parser.add_argument("folder", type=Path)
arguments = parser.parse_args()

project = generate(arguments.seed)
arguments.folder.mkdir(parents=True)
for name, text in project.files(arguments.folder.resolve()).items():
    (arguments.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (arguments.folder / name).write_text(text)
print("idioms:", *project.idioms)
for build in project.builds:
    print(shlex.join([*build.command, *build.sources]))
