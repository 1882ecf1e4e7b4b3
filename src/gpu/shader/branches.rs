//! No kernel branches on a uniform alone. Older lavapipes would compile it again at each dispatch: see `at_run_time` in `frame.wgsl`.

use std::collections::BTreeSet;

use naga::{AddressSpace, Block, Expression, Function, Handle, Module, ShaderStage, Statement};

use super::tests::{all, parse};

/// Whether an expression reads a uniform, or `None` if it reads anything else that is not constant.
fn reads_uniform(module: &Module, function: &Function, expression: Handle<Expression>) -> Option<bool> {
    let of = |inner| reads_uniform(module, function, inner);
    match function.expressions[expression] {
        Expression::Literal(_) | Expression::Constant(_) => Some(false),
        Expression::GlobalVariable(it) => {
            (module.global_variables[it].space == AddressSpace::Uniform).then_some(true)
        }
        Expression::Load { pointer: inner }
        | Expression::AccessIndex { base: inner, .. }
        | Expression::Unary { expr: inner, .. } => of(inner),
        Expression::Binary { left, right, .. } => Some(of(left)? | of(right)?),
        _ => None,
    }
}

fn conditions(block: &Block) -> Vec<Handle<Expression>> {
    let of = |statement: &Statement| match statement {
        Statement::If { condition, accept, reject } => {
            [vec![*condition], conditions(accept), conditions(reject)].concat()
        }
        Statement::Loop { body, continuing, .. } => [conditions(body), conditions(continuing)].concat(),
        Statement::Block(inner) => conditions(inner),
        _ => Vec::new(),
    };
    block.iter().flat_map(of).collect()
}

#[test]
fn no_kernel_branches_on_a_uniform_alone() {
    let mut found = BTreeSet::new();
    for module in all()
        .iter()
        .map(parse)
        .filter(|it| it.entry_points.iter().any(|entry| entry.stage == ShaderStage::Compute))
    {
        let entries = module.entry_points.iter().map(|entry| &entry.function);
        for function in module.functions.iter().map(|(_, function)| function).chain(entries) {
            if conditions(&function.body)
                .into_iter()
                .any(|it| reads_uniform(&module, function, it) == Some(true))
            {
                found.extend(function.name.clone());
            }
        }
    }
    assert_eq!(Vec::from_iter(found), [""; 0]);
}
