//! The contract's `payload` interface: the large parts of the event, on demand.

use hookcage_actions::Text;
use hookcage_contract::{PAYLOAD, TextId};
use wasmtime::component::Linker;
use wasmtime::{StoreContextMut, bail};

use super::Guest;

#[derive(Default)]
pub struct Payload {
    pub json: String,
    pub texts: Vec<Text>,
}

impl Payload {
    /// In bytes.
    pub(super) fn size(&self) -> usize {
        let own = |text: &Text| if let Text::Plain(text) = text { text.len() } else { 0 };
        self.json.len() + self.texts.iter().map(own).sum::<usize>()
    }
}

pub(super) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let mut interface = linker.instance(PAYLOAD)?;
    interface.func_wrap("json", |store, ()| {
        let json = store.data().payload.json.clone();
        hand_over(store, json)
    })?;
    interface.func_wrap("text", |store, (id,): (TextId,)| {
        let payload = &store.data().payload;
        let text = match payload.texts.get(id as usize) {
            Some(Text::Plain(text)) => text.clone(),
            Some(Text::InEvent(range)) => serde_json::from_str(&payload.json[range.clone()])?,
            None => bail!("this event has no text {id}"),
        };
        hand_over(store, text)
    })
}

/// Each byte costs one unit of fuel.
fn hand_over(mut store: StoreContextMut<Guest>, text: String) -> wasmtime::Result<(String,)> {
    let fuel_left = store.get_fuel()?;
    store.data_mut().limits.charge(text.len() as u64, fuel_left).map(|()| (text,))
}
