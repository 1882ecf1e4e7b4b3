"""One line of Rust for each promise that the API makes. The compiler then judges whether it is kept."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .syntax import Json, Syntax, angled, tagged

# rustdoc lists these for every type, but stable Rust cannot name them.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "UnsafeUnpin"}


class Listing:
    def __init__(self, crate: Json) -> None:
        self.index = crate["index"]
        # Each public path, with its item and the Cargo features that it needs.
        self.found = sorted(self.walk("occlux", self.item(crate["root"]), ()), key=lambda found: found[0])
        self.syntax = Syntax(crate, {item["id"]: path for path, item, _ in self.found if "id" in item})

    def item(self, number: int) -> Json:
        return self.index[str(number)]

    def walk(
        self, path: str, module: Json, features: tuple[str, ...]
    ) -> Iterator[tuple[str, Json, tuple[str, ...]]]:
        for item in map(self.item, module["inner"]["module"]["items"]):
            name, needs = item["name"], features + features_of(item)
            if use := item["inner"].get("use"):
                if use["is_glob"]:
                    yield from self.walk(path, self.item(use["id"]), needs)
                    continue
                # What belongs to another crate is not in the index.
                name, item = use["name"], self.index.get(str(use["id"]), {"inner": "foreign", "attrs": []})
            yield f"{path}::{name}", item, needs + features_of(item)
            if tagged(item["inner"])[0] == "module":
                yield from self.walk(f"{path}::{name}", item, needs)

    def lines(self) -> Iterator[str]:
        for path, item, features in self.found:
            yield f"\n{gate(features)}mod {path.replace('::', '_')} {{"
            yield from (f"    {line}" for line in self.promises(path, item))
            yield "}"

    def promises(self, path: str, item: Json) -> Iterator[str]:
        match tagged(item["inner"]):
            case (("module" | "foreign"), _):
                yield f"use {path} as _;"
            case "function", _:
                yield call(self.syntax, path, item, {"params": [], "where_predicates": []})
            case "constant", constant:
                yield f"const _: {self.syntax.type(constant['type'])} = {path};"
            case (("struct" | "enum") as kind, inner):
                names = [parameter["name"] for parameter in inner["generics"]["params"]]
                syntax = replace(self.syntax, self_type=path + angled(names))
                generics = angled(syntax.parameters(inner["generics"]["params"]))
                head = f"{generics}(it: &{syntax.self_type})"
                if kind == "struct":
                    yield f"fn fields{head} {{ {self.pattern(syntax, path, item)} }}"
                else:
                    yield from self.variants(syntax, path, item, head)
                yield from self.implementations([self.item(number) for number in inner["impls"]])
            case kind, _:
                raise NotImplementedError(f"{path}, which is a {kind}")

    def pattern(self, syntax: Syntax, path: str, item: Json) -> str:
        """Takes a struct or a variant apart. With no `..`, it also fails on a new field."""
        form, detail = tagged(tagged(item["inner"])[1]["kind"])
        numbers = detail if form == "tuple" else detail["fields"] if detail else []
        fields = [self.item(number) for number in numbers if number is not None]
        is_open = "non_exhaustive" in item["attrs"] or None in numbers
        is_open = is_open or (isinstance(detail, dict) and detail["has_stripped_fields"])
        names = [f"_{field['name']}" if form == "tuple" else field["name"] for field in fields]
        if is_open or isinstance(detail, dict):
            parts = [f"{name[1:]}: {name}" if form == "tuple" else name for name in names]
            path += f" {{ {', '.join(parts + ['..'] * is_open)} }}"
        elif form == "tuple":
            path += f"({', '.join(names)})"
        # A reference would coerce to other types. A pointer does not.
        types = [syntax.type(field["inner"]["struct_field"]) for field in fields]
        checks = "".join(
            f" let _: *const {type_} = {name};" for name, type_ in zip(names, types, strict=True)
        )
        return f"if let {path} = it {{{checks} }}"

    def variants(self, syntax: Syntax, path: str, item: Json, head: str) -> Iterator[str]:
        variants = [self.item(number) for number in item["inner"]["enum"]["variants"]]
        paths = [f"{path}::{variant['name']}" for variant in variants]
        for variant, name in zip(variants, paths, strict=True):
            yield f"fn {variant['name']}{head} {{ {self.pattern(syntax, name, variant)} }}"
        if "non_exhaustive" in item["attrs"] or item["inner"]["enum"]["has_stripped_variants"]:
            return
        yield f"fn exhaustive{head} {{ match it {{ {' | '.join(f'{p} {{ .. }}' for p in paths)} => {{}} }} }}"
        if all(variant["inner"]["variant"]["kind"] == "plain" for variant in variants):
            value = -1
            for variant, name in zip(variants, paths, strict=True):
                given = variant["inner"]["variant"]["discriminant"]
                value = int(given["value"]) if given else value + 1
                yield f"const _: () = assert!({name} as i128 == {value});"

    def implementations(self, blocks: list[Json]) -> Iterator[str]:
        traits: dict[tuple[str, str, str, str], list[str]] = {}
        for outer in blocks:
            block = outer["inner"]["impl"]
            if block["blanket_impl"] or block["is_negative"]:
                continue
            syntax = replace(self.syntax, self_type=self.syntax.type(block["for"]))
            members = [self.item(number) for number in block["items"]]
            if not block["trait"]:
                for member in members:
                    needs = gate(features_of(outer) + features_of(member))
                    yield needs + inherent(syntax, member, block["generics"])
            elif block["trait"]["path"].split("::")[-1] not in UNSTABLE_TRAITS:
                associated = tuple(
                    f"{member['name']} = {syntax.type(member['inner']['assoc_type']['type'])}"
                    for member in members
                    if "assoc_type" in member["inner"]
                )
                generics = angled(syntax.parameters(block["generics"]["params"]))
                where = syntax.where(block["generics"]["where_predicates"])
                key = gate(features_of(outer)), generics, syntax.self_type, where
                traits.setdefault(key, []).append(syntax.path(block["trait"], associated))
        for count, ((needs, generics, type_, where), names) in enumerate(traits.items()):
            bounds = " + ".join(sorted(names))
            yield f"{needs}fn traits_{count}{generics}(it: {type_}) -> impl {bounds}{where} {{ it }}"


def inherent(syntax: Syntax, member: Json, generics: Json) -> str:
    path = f"<{syntax.self_type}>::{member['name']}"
    if constant := member["inner"].get("assoc_const"):
        parameters = angled(syntax.parameters(generics["params"]))
        type_ = replace(syntax, elided="'static").type(constant["type"])
        return f"const fn {member['name']}{parameters}() -> {type_} {{ {path} }}"
    return call(syntax, path, member, generics)


def call(syntax: Syntax, path: str, item: Json, outer: Json) -> str:
    """A function with the released signature, which hands its arguments to the real one."""
    function = item["inner"]["function"]
    own, inputs = function["generics"], function["sig"]["inputs"]
    parameters = syntax.parameters(outer["params"] + own["params"])
    types = [syntax.type(type_) for _, type_ in inputs]
    result = syntax
    if inputs and inputs[0][0] == "self" and not inputs[0][1].get("borrowed_ref", {}).get("lifetime", True):
        # A method's result borrows from `self`. A free function has to say so.
        result = replace(syntax, elided="'this")
        parameters, types[0] = ["'this", *parameters], types[0].replace("&", "&'this ", 1)
    names = ["it" if name == "self" else name if name.isidentifier() else "_" for name, _ in inputs]
    names = [f"_{number}" if name == "_" else name for number, name in enumerate(names)]
    named = [part.removeprefix("const ").split(":")[0] for part in syntax.parameters(own["params"])]
    turbofish = angled([name for name in named if not name.startswith("'")])
    header = function["header"]
    if header["is_unsafe"] or header["is_async"]:
        raise NotImplementedError(f"{path}, which is unsafe or async")
    return (
        f"{'const ' * header['is_const']}fn {item['name']}{angled(parameters)}"
        f"({', '.join(f'{name}: {type_}' for name, type_ in zip(names, types, strict=True))})"
        f"{result.output(function['sig']['output'])}"
        f"{syntax.where(outer['where_predicates'] + own['where_predicates'])}"
        f" {{ {path}{turbofish and '::' + turbofish}({', '.join(names)}) }}"
    )


def features_of(item: Json) -> tuple[str, ...]:
    """The Cargo features in an item's `cfg`, all of which are taken to be needed."""
    texts = [attribute.get("other", "") for attribute in item["attrs"] if isinstance(attribute, dict)]
    return tuple(name for text in texts for name in re.findall(r'"feature", value: Some\("(.+?)"\)', text))


def gate(features: tuple[str, ...]) -> str:
    return "".join(f'#[cfg(feature = "{name}")] ' for name in sorted(set(features)))
