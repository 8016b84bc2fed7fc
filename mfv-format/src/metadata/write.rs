//! [`Metadata`] to JSON text, with the keys in the order that the format lists them.

use serde_json::{Value, json};

use super::{FORMAT_KEYS, FORMAT_VERSION, Metadata};
use crate::checksums::CHECKSUMS_KEY;

pub(super) fn to_json(metadata: &Metadata, has_checksums: bool) -> String {
    let Metadata { layout, timeline, time_base, color, markers, extensions } = metadata;
    let markers =
        markers.iter().map(|marker| json!({"frame": marker.frame.0, "name": marker.name}));
    let values: [Value; FORMAT_KEYS.len()] = [
        json!(FORMAT_VERSION),
        json!(<[u32; 2]>::from(layout.encoded_size())),
        json!(<[u32; 2]>::from(layout.display_size())),
        json!(<[u32; 4]>::from(layout.content_rect())),
        json!(<[u32; 4]>::from(layout.rgb_rect())),
        json!(layout.alpha_rect().map(<[u32; 4]>::from)),
        json!(layout.alpha_mode().to_string()),
        json!(timeline.frame_count()),
        json!([timeline.rate().numerator(), timeline.rate().denominator()]),
        json!([time_base.numerator(), time_base.denominator()]),
        json!({"matrix": color.matrix.to_string(), "range": color.range.to_string()}),
        markers.collect(),
    ];
    let own = FORMAT_KEYS.iter().zip(&values).map(|(key, value)| format!("\"{key}\":{value}"));
    let extra = extensions.iter().map(|(key, text)| format!("{}:{text}", json!(key)));
    let announcement = has_checksums.then(|| format!("\"{CHECKSUMS_KEY}\":true"));
    format!("{{{}}}", own.chain(announcement).chain(extra).collect::<Vec<_>>().join(","))
}
