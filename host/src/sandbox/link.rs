//! Gives a component the host's side of what it imports.

use wasmtime::component::{ComponentNamedList, Lift, Linker, LinkerInstance, Lower};
use wasmtime::{Engine, Result, StoreContextMut, ensure};

use super::{Guest, effects, facts, files, log, payload, session, setup, wasi};
use crate::supply::Import;

pub fn linker(engine: &Engine, imports: &[Import]) -> Result<Linker<Guest>> {
    let mut linker = Linker::new(engine);
    for &import in imports {
        let link = match import {
            Import::Wasi => {
                wasi::link(&mut linker)?;
                continue;
            }
            Import::Payload => payload::link,
            Import::Log => log::link,
            Import::Setup => setup::link,
            Import::RuleFiles => setup::link_rule_files,
            Import::Facts => facts::link,
            Import::Files => files::link,
            Import::Rewrite => effects::link_rewrite,
            Import::Steer => effects::link_steer,
            Import::Allow => effects::link_allow,
            Import::Transcript => session::link_transcript,
            Import::State => session::link_state,
            Import::Commands => session::link_commands,
        };
        let name = import.interface().unwrap_or_default();
        link(&mut Interface { instance: linker.instance(name)?, import, name })?;
    }
    Ok(linker)
}

/// One of the contract's interfaces.
pub struct Interface<'a> {
    instance: LinkerInstance<'a, Guest>,
    import: Import,
    name: &'static str,
}

impl Interface<'_> {
    /// A bundle is linked once for all its policies, so each call checks the caller's own grant.
    pub fn define<A, R>(
        &mut self,
        function: &str,
        answer: impl Fn(StoreContextMut<Guest>, A) -> Result<R> + Send + Sync + 'static,
    ) -> Result<()>
    where
        A: ComponentNamedList + Lift + 'static,
        R: ComponentNamedList + Lower + 'static,
    {
        let Self { import, name, .. } = *self;
        self.instance.func_wrap(function, move |store: StoreContextMut<Guest>, arguments| {
            ensure!(store.data().granted.contains(&import), "it has no grant for `{name}`");
            answer(store, arguments)
        })
    }
}

#[test]
fn a_call_to_what_is_linked_still_needs_the_grant() {
    let text = r#"(component
        (import "hookcage:policy/allow@0.1.0" (instance $allow
            (export "approve" (func (param "rule" string) (param "reason" string)))))
        (core module $m (memory (export "memory") 1))
        (core instance $m (instantiate $m))
        (core func $approve (canon lower (func $allow "approve") (memory (core memory $m "memory"))))
        (core module $main
            (import "" "approve" (func $approve (param i32 i32 i32 i32)))
            (func (export "run") (call $approve (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0))))
        (core instance $main (instantiate $main (with "" (instance (export "approve" (func $approve))))))
        (func (export "run") (canon lift (core func $main "run"))))"#;
    let engine = Engine::default();
    let component = wasmtime::component::Component::new(&engine, wat::parse_str(text).unwrap());
    let (component, linker) = (component.unwrap(), linker(&engine, &[Import::Allow]).unwrap());
    let effects = |granted| {
        let limits = super::Limits::new(0, false, None);
        let guest = Guest::new(limits, granted, Default::default(), Default::default());
        let mut store = wasmtime::Store::new(&engine, guest);
        let instance = linker.instantiate(&mut store, &component).unwrap();
        let run = instance.get_typed_func::<(), ()>(&mut store, "run").unwrap();
        (run.call(&mut store, ()).is_ok(), store.data().effects.len())
    };
    assert_eq!(effects(vec![Import::Allow]), (true, 1));
    assert_eq!(effects(vec![Import::Facts]), (false, 0));
}
