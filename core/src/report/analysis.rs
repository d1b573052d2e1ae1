//! One input, read once. Each kernel is analysed when it is first asked for.

use cranelift_entity::EntitySet;

use crate::ir::{Def, FuncId, Kernel, Module, Op};
use crate::options::Options;
use crate::source::Sources;
use crate::target::Target;

pub struct Analysis {
    pub sources: Sources,
    pub options: Options,
    pub target: Target,
    pub module: Module,
}

impl Analysis {
    /// The kernels that the options pick: all of them, where they name none.
    pub fn kernels(&self) -> Vec<&Kernel> {
        let names = |kernel: &Kernel| [kernel.symbol.clone(), self.module.functions[kernel.function].name.clone()];
        let picked = pick(self.options.kernel.as_deref(), &self.module.kernels.iter().map(names).collect::<Vec<_>>());
        picked.into_iter().map(|index| &self.module.kernels[index]).collect()
    }

    /// Those kernels, then the functions that they call or take the address of.
    pub fn reached(&self) -> Vec<FuncId> {
        let mut found: Vec<FuncId> = self.kernels().iter().map(|kernel| kernel.function).collect();
        let mut seen: EntitySet<FuncId> = EntitySet::new();
        seen.extend(found.iter().copied());
        let mut next = 0;
        while let Some(function) = found.get(next).map(|&id| &self.module.functions[id]) {
            let called =
                function.insts.values().filter_map(|inst| if let Op::Call(id) = inst.op { Some(id) } else { None });
            let named =
                function.values.values().filter_map(|it| if let Def::Function(id) = it.def { Some(id) } else { None });
            found.extend(called.chain(named).filter(|&id| seen.insert(id)));
            next += 1;
        }
        found
    }
}

/// The indexes of the kernels that `wanted` names, given the mangled and the source name of each.
/// It may leave out the namespace, and all or the last of the template arguments.
pub fn pick(wanted: Option<&str>, names: &[[String; 2]]) -> Vec<usize> {
    let Some(wanted) = wanted else { return (0..names.len()).collect() };
    let squeezed = |name: &str| name.split_whitespace().collect::<String>();
    let base = |name: &str| name.split('<').next().unwrap_or(name).rsplit("::").next().unwrap_or(name).to_owned();
    let wanted = squeezed(wanted);
    let leading = wanted.strip_suffix('>').map(|start| format!("{start},"));
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|name| name == wanted || name.ends_with(&format!("::{wanted}")),
        &|name| leading.as_ref().is_some_and(|start| name.starts_with(start) || name.contains(&format!("::{start}"))),
        &|name| base(name) == base(&wanted),
    ];
    let passing = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&index| names[index].iter().any(|name| test(&squeezed(name)))).collect()
    };
    tests.into_iter().map(passing).find(|found| !found.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_goes_by_any_of_its_names() {
        let names = [["_Z1a", "ns::gemm<float, 8>"], ["_Z1b", "ns::gemm<double, 8>"], ["scan", "scan"]];
        let names = names.map(|pair| pair.map(str::to_owned));
        let picked = ["_Z1b", "gemm<float,8>", "gemm<double>", "gemm", "scan", "sort"].map(|it| pick(Some(it), &names));
        assert_eq!(picked, [vec![1], vec![0], vec![1], vec![0, 1], vec![2], vec![]]);
    }
}
