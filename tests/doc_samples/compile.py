#!/usr/bin/env python3
"""Compiles the C++ samples of the README and of docs/, with the names that context.hpp declares.

Usage: compile.py COMPILER [OPTION...]
"""
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DECLARATION = re.compile(r"(struct|enum|using|TEST)\b|[\w:<>, ]+ \w+\((mr::Job&|int argc)")

source = [f'#include "{HERE}/context.hpp"']
samples = 0
for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
    text = page.read_text()
    # Each sample's namespace lies in that of the one before, whose names it may use.
    namespace = f"page{samples}"
    for sample in re.finditer(r"```cpp\n(.*?)```", text, re.DOTALL):
        samples += 1
        namespace += f"::sample{samples}"
        for paragraph in re.finditer(r"\S.*?(?=\n\n\S|\Z)", sample[1], re.DOTALL):
            line = text.count("\n", 0, sample.start(1) + paragraph.start()) + 1
            code = f'\n#line {line} "{page}"\n{paragraph[0]}\n'
            if paragraph[0].startswith(("#include", "template <>")):
                source.append(code)
            else:
                body = code if DECLARATION.match(paragraph[0]) else f"void line{line}() {{{code}}}"
                source.append(f"namespace {namespace} {{{body}}}")
assert samples
sys.exit(subprocess.run([*sys.argv[1:], "-std=c++20", "-fsyntax-only", "-w", "-x", "c++", "-"], input="\n".join(source),
                        text=True).returncode)
