"""Spells the types and bounds of rustdoc's JSON as Rust that another crate could write."""

from dataclasses import dataclass, replace
from typing import Any

Json = Any

# How another crate reaches the crates whose types are in the API. Each has them at its top.
REEXPORTED = {"glam": "occlux::glam", "wgpu": "occlux::wgpu", "wgpu_types": "occlux::wgpu"}
PRELUDE = {"Option", "Vec", "String", "Box", "Clone", "Copy", "Default", "Eq", "PartialEq", "Ord"}
PRELUDE |= {"PartialOrd", "Send", "Sync", "Unpin", "From", "Into", "AsRef", "Iterator", "IntoIterator"}
PRELUDE |= {"Fn", "FnMut", "FnOnce"}


def tagged(value: Json) -> tuple[str, Json]:
    """The name and the contents of one of rustdoc's enum values."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


@dataclass(frozen=True)
class Syntax:
    crate: Json
    public_paths: dict[int, str]
    # What `Self` and a lifetime that was left out stand for.
    self_type: str = "Self"
    elided: str | None = None

    def name(self, item: int) -> str:
        if item in self.public_paths:
            return self.public_paths[item]
        crate, *modules, name = self.crate["paths"][str(item)]["path"]
        if crate == "occlux":
            raise NotImplementedError(f"{name} is in the API but has no public path")
        if crate not in ("std", "core", "alloc"):
            return f"{REEXPORTED.get(crate, crate)}::{name}"
        return name if name in PRELUDE or modules == ["result"] else f"std::{modules[0]}::{name}"

    def lifetime(self, name: str | None) -> str | None:
        return (self.elided or name) if name in (None, "'_") else name

    def path(self, path: Json, more: tuple[str, ...] = ()) -> str:
        """`more` is added to the arguments in angle brackets."""
        name = self.name(path["id"])
        kind, args = tagged(path["args"] or {"angle_bracketed": {"args": [], "constraints": []}})
        if kind == "parenthesized":
            # A closure's lifetimes are its own.
            inner = replace(self, elided=None)
            return f"{name}({', '.join(map(inner.type, args['inputs']))}){inner.output(args['output'])}"
        parts = [self.argument(argument) for argument in args["args"]]
        for constraint in args["constraints"]:
            parts.append(f"{constraint['name']} = {self.type(constraint['binding']['equality']['type'])}")
        return name + angled([*parts, *more])

    def argument(self, argument: Json) -> str:
        kind, value = tagged(argument)
        if kind == "lifetime":
            return self.lifetime(value) or "'_"
        return self.type(value) if kind == "type" else str(value["expr"])

    def output(self, returned: Json) -> str:
        return f" -> {self.type(returned)}" if returned else ""

    def type(self, value: Json) -> str:
        match tagged(value):
            case "resolved_path", path:
                return self.path(path)
            case "generic", "Self":
                return self.self_type
            case (("primitive" | "generic"), name):
                return "!" if name == "never" else str(name)
            case "tuple", parts:
                return f"({', '.join(map(self.type, parts))}{',' if len(parts) == 1 else ''})"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                words = [self.lifetime(reference["lifetime"]), "mut" if reference["is_mutable"] else None]
                target = self.type(reference["type"])
                is_sum = target.startswith(("dyn ", "impl ")) and " + " in target
                return "&" + " ".join([*filter(None, words), f"({target})" if is_sum else target])
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dyn:
                traits = [self.path(each["trait"]) for each in dyn["traits"]]
                return "dyn " + " + ".join(filter(None, [*traits, dyn["lifetime"]]))
        raise NotImplementedError(f"a type of this kind: {value}")

    def bounds(self, bounds: Json) -> str:
        return " + ".join(map(self.bound, bounds))

    def bound(self, bound: Json) -> str:
        match tagged(bound):
            case "trait_bound", trait:
                binder = f"for{angled(self.parameters(trait['generic_params']))} "
                prefix = "?" if trait["modifier"] == "maybe" else binder if trait["generic_params"] else ""
                return prefix + self.path(trait["trait"])
            case "outlives", name:
                return str(self.lifetime(name))
            case "use", captured:
                return f"use<{', '.join(str(self.lifetime(tagged(each)[1])) for each in captured)}>"
        raise NotImplementedError(f"a bound of this kind: {bound}")

    def parameters(self, parameters: Json) -> list[str]:
        """Lifetimes come first, and those that stand for an `impl Trait` argument are left out."""
        lifetimes, others = [], []
        for parameter in parameters:
            name, (kind, detail) = parameter["name"], tagged(parameter["kind"])
            if kind == "lifetime":
                lifetimes.append(f"{name}: {' + '.join(detail['outlives'])}".removesuffix(": "))
            elif kind == "const":
                others.append(f"const {name}: {self.type(detail['type'])}")
            elif not detail["is_synthetic"]:
                others.append(f"{name}: {self.bounds(detail['bounds'])}".removesuffix(": "))
        return lifetimes + others

    def where(self, predicates: Json) -> str:
        bounded = [predicate["bound_predicate"] for predicate in predicates]
        clauses = [f"{self.type(each['type'])}: {self.bounds(each['bounds'])}" for each in bounded]
        return f" where {', '.join(clauses)}" if clauses else ""
