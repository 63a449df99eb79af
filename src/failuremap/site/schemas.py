"""JSON Schemas of fixtures.json and case.json, published for editors and for other tools."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from failuremap.archive.bounds import FIXTURES_PER_VARIANT, VARIANTS_PER_MECHANISM
from failuremap.archive.folders import IMPLEMENTATION
from failuremap.archive.front_matter import CASE_ID, VARIANT_NUMBER
from failuremap.model import FAILURE, TRAITS, File, ReadRecord, Record, Site

Schema = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"
ENTRY_FIELDS = ["entry", "timeout", "limits", "fixtures"]
ENTRY_FORMS = [form for form in TRAITS if TRAITS[form].has_entry]
TAGGED = 'What JSON cannot hold is a tag: an object whose one key starts with a single "$".'
FIXTURE: Schema = {
    "type": "object",
    "properties": {
        "label": {"description": "What this fixture tests.", "type": "string", "pattern": r"\S"},
        "input": {"description": "The one argument of the entry function."},
        "args": {"description": "Its arguments, where it takes several.", "type": "array"},
        "expected": {"description": "The value that it must return."},
        "raises": {
            "description": "The class of the exception that it must raise, such as ValueError.",
            "type": "string",
            "pattern": r"^[^\x00-@\[-^`{-\x7f](\.?[^\x00-@\[-^`{-\x7f]|[0-9])*$",
        },
        "tolerance": {
            "description": "How far each number may be from the expected one.",
            "type": "number",
            "minimum": 0,
        },
    },
    "additionalProperties": False,
    "required": ["label"],
    "allOf": [
        {"oneOf": [{"required": ["input"]}, {"required": ["args"]}]},
        {"oneOf": [{"required": ["expected"]}, {"required": ["raises"]}]},
    ],
    "dependentSchemas": {"raises": {"properties": {"tolerance": {"const": 0}}}},
}
FIXTURES: Schema = {
    "type": "array",
    "minItems": 1,
    "maxItems": FIXTURES_PER_VARIANT,
    "items": FIXTURE,
}


def text(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^{pattern}$"}


def fixtures_schema() -> Schema:
    variant = {"$ref": "#/$defs/Fixtures"}
    by_number = {
        "type": "object",
        "minProperties": 1,
        "maxProperties": VARIANTS_PER_MECHANISM,
        "propertyNames": text(VARIANT_NUMBER.pattern),
        "additionalProperties": variant,
    }
    return {
        "$schema": DIALECT,
        "title": "fixtures.json",
        "description": "The fixtures of each variant, by its number. A bare list is variant 1.",
        "if": {"type": "array"},
        "then": variant,
        "else": by_number,
        "$defs": {"Fixtures": FIXTURES},
    }


def case_schema() -> Schema:
    """From the record's own types. Unknown fields are allowed, since a release may add some."""
    types = msgspec.json.schema(Record)["$defs"]
    record, sha256 = types.pop("Record"), text("[0-9a-f]{64}")
    fields = record["properties"]
    fields["id"] = fields["variants"]["additionalProperties"] = text(CASE_ID.pattern)
    fields["variants"]["propertyNames"] = text(VARIANT_NUMBER.pattern)
    fields["variant"]["minimum"] = 1
    fields["entry"] = {"type": "string"}
    fields["timeout"] = {"type": "number", "exclusiveMinimum": 0}
    fields["limits"] = {"$ref": "#/$defs/Limits"}
    fields["fixtures"] = FIXTURES
    fields["digest"] = sha256
    fields["implementations"] |= {
        "required": [FAILURE],
        "propertyNames": text(IMPLEMENTATION.pattern.removesuffix(r"\.py")),
    }
    implementation = types["Implementation"]["properties"]
    implementation |= {"sha256": sha256, "exit_code": {"enum": [0, 1]}}
    implementation["observations"]["minItems"] = 1
    for name in ("actual", "expected"):
        types["Observation"]["properties"][name] = {"description": TAGGED}
    types["Observation"]["description"] = "What one fixture showed."
    return {
        "$schema": DIALECT,
        **record,
        "title": "case.json",
        "if": {"properties": {"form": {"enum": ENTRY_FORMS}}},
        "then": {"required": ENTRY_FIELDS},
        "else": {"properties": dict.fromkeys(ENTRY_FIELDS, False)},
        "$defs": types,
    }


def schema_files(site: Site, read_record: ReadRecord) -> Iterator[File]:
    for name, schema in (("fixtures", fixtures_schema()), ("case", case_schema())):
        yield f"schemas/{name}.schema.json", f"{json.dumps(schema, indent=2)}\n".encode()
