//! The graphics cards, as DXGI lists them.

use windows::{
    Win32::{
        Foundation::LUID,
        Graphics::Dxgi::{CreateDXGIFactory1, IDXGIAdapter, IDXGIDevice, IDXGIFactory4},
    },
    core::{Interface, Result},
};

/// `None` is the system's default card.
pub(super) fn find(luid: Option<LUID>) -> Result<IDXGIAdapter> {
    // SAFETY: they only ask.
    unsafe {
        let factory = CreateDXGIFactory1::<IDXGIFactory4>()?;
        match luid {
            Some(luid) => factory.EnumAdapterByLuid(luid),
            None => factory.EnumAdapters(0),
        }
    }
}

/// The card's model and its driver's version. A LUID is left out, as it changes with each boot.
pub(super) fn describe(luid: Option<LUID>) -> String {
    // SAFETY: they only ask. For this interface, the answer is the driver's version.
    let ask = |adapter: IDXGIAdapter| unsafe {
        Ok((adapter.GetDesc()?, adapter.CheckInterfaceSupport(&IDXGIDevice::IID).unwrap_or(0)))
    };
    let Ok((card, version)) = find(luid).and_then(ask) else { return "no card".into() };
    let name = String::from_utf16_lossy(&card.Description);
    let name = name.split('\0').next().unwrap_or_default();
    let version = [48, 32, 16, 0].map(|shift| ((version >> shift) as u16).to_string()).join(".");
    format!("{name} {:04x}:{:04x} driver {version}", card.VendorId, card.DeviceId)
}

#[test]
fn a_card_is_named_with_its_driver_however_it_is_found() {
    // SAFETY: it only asks.
    let card = unsafe { find(None).unwrap().GetDesc() }.unwrap();
    let text = describe(Some(card.AdapterLuid));
    assert_eq!(text, describe(None));
    assert!(text.contains(&format!(" {:04x}:{:04x} driver ", card.VendorId, card.DeviceId)));
    assert!(!text.ends_with(" 0.0.0.0"), "{text}");
}
