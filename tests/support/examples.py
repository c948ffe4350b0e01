"""Schema-valid sample replies whose every string can be traced to its call."""

import itertools


def example_of(schema, marker="sample", *, items=1):
    """A value that fits the schema. Lists have `items` elements where their bounds allow."""
    counter = itertools.count(1)

    def make(node, position=0):
        if "$ref" in node:
            target = schema
            for step in node["$ref"].split("/")[1:]:
                target = target[step]
            return make(target, position)
        if "const" in node:
            return node["const"]
        if "enum" in node:
            return node["enum"][position % len(node["enum"])]
        if "anyOf" in node:
            return make(node["anyOf"][0], position)
        if "properties" in node:
            return {name: make(inner, position) for name, inner in node["properties"].items()}
        if "items" in node:
            count = min(max(items, node.get("minItems", 0)), node.get("maxItems", 1000))
            return [make(node["items"], index) for index in range(count)]
        if node.get("type") in ("integer", "number"):
            return node.get("minimum", 1)
        if node.get("type") == "boolean":
            return False
        number = next(counter)
        return f"{marker} w{number}x{marker} y{number}z{marker}"

    return make(schema)
