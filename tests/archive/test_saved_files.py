"""Files as people save and type them give the clean file's result, or name the cause."""

import codecs
import os
import shutil
import unicodedata

import pytest

from support.archives import PROSE, Archive, tree, unpacked

SAVED = {
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "notepad": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
}
CASE, FIXTURES = "cases/double/case.md", "cases/double/fixtures.json"


def fill(archive):
    archive.configure('title = "Café ✓"')
    archive.write("site_src/about.md", "# About\n\nשלום\n")
    failure = "# naïve\ndef solve(x):\n    return x + 2\n"
    archive.add(front='repair = "open"', failure=failure, prose=PROSE.replace("Twice", "Twíce"))
    return archive


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    archive = fill(Archive(tmp_path_factory.mktemp("clean")))
    archive.build()
    return tree(archive.public)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_every_encoding_gives_the_same_site(archive, clean, save):
    for path in fill(archive).root.rglob("*.*"):
        path.write_bytes(save(path.read_text(encoding="utf-8")))
    archive.build("--strict")
    assert tree(archive.public) == clean


def test_loose_typing_gives_the_same_site(archive, clean):
    fill(archive)
    archive.edit(CASE, "+++\ncategory", "\n  \n+++ \ncategory")
    archive.edit(CASE, '"open"', '"Open"')
    archive.edit(CASE, '"Arithmetic"', '" Arithmetic "')
    archive.edit(CASE, "# Doubling", "#Doubling")
    archive.edit(CASE, "## Root cause", "## ROOT  CAUSE:")
    archive.edit(CASE, "## Contract", "Case contract\n---")
    archive.edit(CASE, "## Repair", "##**repair** ##")
    archive.build("--strict")
    assert tree(archive.public) == clean


def test_stray_files_are_not_published_bundled_or_hashed(archive, clean):
    fill(archive).build()
    for folder in ("cases", "cases/double", "site_src", "templates"):
        for name in ("repair.py~", ".repair.py.swp", "#repair.py#", "repair.py.orig", ".DS_Store"):
            archive.write(f"{folder}/{name}", "stray-text")
        archive.write(f"{folder}/__pycache__/repair.cpython-311.pyc", "stray-text")
        os.symlink("someone@somewhere.1", archive.root / folder / ".#case.md")
    assert "0 run" in archive.build("--strict").out
    assert tree(archive.public) == clean


# File, old text, new text; then the line, and words of the cause and of the remedy.
MISTAKES = {
    "yaml": ("case.md", "+++\ncategory =", "---\ncategory:", 1, "YAML", "+++"),
    "yaml-inside": ("case.md", "category =", "category:", 2, "invalid TOML", "YAML"),
    "curly": ("case.md", '"Arithmetic"', "“Arithmetic”", 2, "invalid TOML", "curly quotes"),
    "hard-space": ("case.md", "category =", "category\xa0=", 2, "invalid TOML", "U+00A0"),
    "twice": ("case.md", "\n[var", 'category = "B"\n[var', 3, "repeated", "Keep one"),
    "unknown": ("case.md", "\n[var", "# tgas = 1\ntgas = []\n[var", 4, "tgas", '"tags"'),
    "access": ("case.md", "\n[var", 'repair = "opne"\n[var', 3, "repair", '"open"'),
    "nan": ("case.md", "\n[var", "timeout = nan\n[var", 3, "timeout", "Give"),
    "hangs": ("case.md", "\n[var", 'hangs = ["repair"]\n[var', 3, "hangs", "failure"),
    "link": ("case.md", "\n[var", 'sources = ["javascript:x"]\n[var', 3, "address", "https"),
    "low-key": ("case.md", '"\n+++', '"\ndraft = true\n+++', 6, "[variants]", "Move it above"),
    "dash": ("case.md", "FA-", "FA–", 5, "no valid id", "plain hyphen"),
    "unclosed": ("case.md", '"\n+++', '"\n', 1, "never ends", "+++"),
    "pasted": ("case.md", "+++\ncat", "```md\n+++\ncat", 1, "front matter", "```"),
    "coloured": ("case.md", "# Doub", "\x1b[32m# Doub", 8, "above the title", "U+001B"),
    "heading": ("case.md", "## Repair", "## Repiar", 20, "unknown heading", '"Repair"'),
    "no-contract": ("case.md", "Return twice the input.", "", 16, "Contract", "Write it"),
    "open-fence": ("case.md", "Return twice", "```\nReturn twice", 18, "never closed", "```"),
    "latin-1": ("failure.py", "x + 2", "x + 2  # caf\udce9", 2, "0xE9", "UTF-8"),
    "nul": ("failure.py", "x + 2", "x\0", 2, "NUL", "UTF-8"),
    "comma": ("fixtures.json", '"expected": 6', '"expected": 6,', 6, "trailing comma", "Remove"),
    "true": ("fixtures.json", '"input": 0', '"input": True', 10, "True is not JSON", "true"),
    "quotes": ("fixtures.json", '"zero"', "“zero”", 9, "invalid JSON", "curly quotes"),
    "single": ("fixtures.json", '"zero"', "'zero'", 9, "single quotes", "double quotes"),
    "key": ("fixtures.json", '"input": 0', '"input": 0, "inp\\u0075t": 1', 10, "repeated", "one"),
    "infinite": ("fixtures.json", '"input": 0', '"input": 1e999e', 10, "1e999", "as text"),
    "not-a-number": ("fixtures.json", '"input": 0', '"input": NaNx', 10, "NaN", "as text"),
    "tuple": ("fixtures.json", '"input": 0', '"input": (0, 1)', 10, "tuples", "[brackets]"),
    "path": ("fixtures.json", '"zero"', '"C:\\dir"', 9, "escape", "backslash"),
    "fence": ("fixtures.json", '{\n "1"', '```json\n{"1"', 1, "invalid JSON", "```"),
    "merge": ("fixtures.json", ' "1"', '<<<<<<< HEAD\n"1"', 2, "invalid JSON", "conflict"),
    "expect": ("fixtures.json", '"expected": 0', '"expect": 0', 8, "fixture 2", '"expected"'),
    "variant": ("fixtures.json", "\n ]\n", '\n ],\n"2": []', 19, "not a variant", "case.md"),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("mistakes"))
    for name, (file, old, new, *_) in MISTAKES.items():
        path = archive.add(name) / file
        text = path.read_text()
        assert old in text, name
        path.write_bytes(text.replace(old, new, 1).encode(errors="surrogateescape"))
    return archive.refused()


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_gets_file_line_cause_and_remedy(report, name):
    file, _, _, line, cause, remedy = MISTAKES[name]
    place = f"cases/{name}/{file}:{line}: error: "
    assert place in report
    message, fix = report.partition(place)[2].split("\n")[:2]
    assert cause in message
    assert remedy in fix.partition("fix: ")[2]


def test_a_report_cannot_drive_the_terminal(archive):
    archive.add("a\x1b[2J\n::error::b", prose=PROSE + "\n## \x1b]0;x\x07 \u202e\n")
    report = archive.refused()
    assert r"\x1b]0;x\x07 \u202e" in report
    assert not {"\x1b", "\x07", "\u202e"} & set(report)
    assert "\n::error" not in report


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('titel = "x"', ':1: error: unknown key "titel"\n    fix: Did you mean "title"?'),
        ('[run]\ntimeout = 1\nhost = "s3"', "Move it above the first [table]"),
        ('\nbase_url = "example.org"', ":2: error: base_url is not a web address"),
        ('[members]\nsign_in_url = "javascript:x()"', ':2: error: "javascript:x()" is not a'),
        ('[members]\nrepairs_dir = "site_src/x"', ":2: error: repairs_dir is inside site_src/"),
        ('[members]\nrepairs_dir = ".."', ":2: error: repairs_dir holds the archive itself"),
        ('keep = ["../notes"]', ':1: error: "../notes" cannot be kept'),
        ("[playground]\nenabled = False", "true and false in lower case"),
    ],
)
def test_a_mistake_in_the_settings_is_reported_with_those_of_the_cases(archive, text, expected):
    archive.write("site_src/site.toml", text)
    archive.add(fixtures=[])
    report = archive.refused()
    assert expected in report
    assert "variant 1 has no fixtures" in report


def test_settings_under_another_name_are_neither_read_nor_published(archive):
    archive.add()
    archive.write("site_src/site.toml.txt", 'title = "Mislaid"')
    assert "site_src/site.toml.txt: warning: settings are not read" in archive.build().err
    assert b"Mislaid" not in unpacked(archive.public)


def test_categories_get_distinct_and_stable_addresses(archive):
    names = ["C++", "C#", "C", "排序", "搜索", "café", "cafe", "..", "x" * 300]
    for number, name in enumerate([*names, unicodedata.normalize("NFD", "café")]):
        archive.add(f"m{number}", category=name)
    archive.build()

    def addresses():
        return {path.parent.name for path in archive.public.glob("categories/*/index.html")}

    before = addresses()
    assert len(before) == len(names)
    assert {"c", "cafe", "cafe-850f7dc4"} <= before
    shared = (archive.public / "categories/cafe-850f7dc4/index.html").read_text(encoding="utf-8")
    assert "FA-00006" in shared and "FA-00010" in shared
    for name in ("m0", "m2"):
        shutil.rmtree(archive.root / "cases" / name)
    archive.build()
    assert len(addresses()) == len(names) - 2 and addresses() < before


def test_ids_and_names_are_unique_whatever_their_letter_case(archive):
    archive.add("a/same", ids=["FA-1"])
    archive.add("b/Same", ids=["fa-1"], front="draft = true")
    report = archive.refused()
    assert (
        "cases/b/Same/case.md:5: error: the id fa-1 is repeated: cases/a/same/case.md:5" in report
    )
    assert "cases/b/Same: error: cases/a/same has the same name" in report
