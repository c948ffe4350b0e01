"""Grammars that keep the decoder inside a schema. The runner still checks the whole schema."""

import json
from collections.abc import Mapping
from typing import Any

# With any other keyword, the engine may drop the grammar and write free prose.
_ENFORCED = {
    *("type", "enum", "const", "required", "$ref", "minItems", "maxItems"),
    *("minimum", "maximum", "minLength", "maxLength"),
}
# A tiny model does not stop by itself, and a bare length limit would cut it off in mid-word.
# Given digits, it counts upwards at a token a character, so a sentence has words only.
_SENTENCE = r"[A-Z][a-z]{0,13}( (a|[A-Za-z][a-z'-]{1,13}),?){2,12} [a-z]{2,14}\."
_SHORTEST_SENTENCE, _LONGEST_SENTENCE = 8, 500


def grammar_for(schema: Mapping[str, Any] | None, *, tiny: bool) -> str | None:
    if schema is None:
        return f"%llguidance {{}}\nstart: /{_SENTENCE}( {_SENTENCE}){{0,3}}/" if tiny else None
    one_line = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
    guided = {**_guided(schema, tiny), "x-guidance": one_line}
    return f"%llguidance {{}}\nstart: %json {json.dumps(guided)}"


def _guided(schema: Any, tiny: bool, in_list: bool = False) -> dict[str, Any]:
    if not isinstance(schema, Mapping):
        return {}
    node = {keyword: value for keyword, value in schema.items() if keyword in _ENFORCED}
    for keyword in ("properties", "$defs", "definitions"):
        if keyword in schema:
            node[keyword] = {
                name: _guided(inner, tiny, in_list) for name, inner in schema[keyword].items()
            }
    if "properties" in node:
        node.update(type=node.get("type", "object"), additionalProperties=False)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        node["anyOf"] = [_guided(option, tiny, in_list) for option in options]
    if "items" in schema:
        node["items"] = _guided(schema["items"], tiny, True)
        if tiny:
            # Every item costs time now and again in each later prompt, and says nothing more.
            most = max(node.get("minItems", 0), 0 if in_list else 1)
            node["maxItems"] = min(node.get("maxItems", most), most)
        _one_item_for_each_id(node)
    if "pattern" in schema and tiny:
        node["pattern"] = schema["pattern"]
    elif tiny and _takes_a_sentence(node):
        node.pop("minLength", None)
        node.pop("maxLength", None)
        node["pattern"] = f"^{_SENTENCE}$"
    return node


def _takes_a_sentence(node: Mapping[str, Any]) -> bool:
    free_text = node.get("type") == "string" and not node.keys() & {"enum", "const"}
    least, most = node.get("minLength", 0), node.get("maxLength", _LONGEST_SENTENCE)
    return free_text and least <= _SHORTEST_SENTENCE and most >= _LONGEST_SENTENCE


def _one_item_for_each_id(node: dict[str, Any]) -> None:
    """A list with exactly as many items as there are ids goes through the ids in order."""
    item = node["items"]
    ids = item.get("properties", {}).get("id", {}).get("enum")
    if ids and len(ids) == node.get("minItems") == node.get("maxItems"):
        fields = ({**item["properties"], "id": {"const": one}} for one in ids)
        node["prefixItems"] = [{**item, "properties": own} for own in fields]
