//! A value's type knows how to read it, so an option needs only its field to serve both the command
//! line and TOML.

use clap::ValueEnum;
use serde::{Deserialize, de};

use crate::report::name_of;

/// The error says what was expected.
pub type Parsed<T> = Result<T, String>;

/// Makes a function the way to read a type. With `or a list joined by "x"`, TOML may also give
/// `[64, 48]` for `"64x48"`.
macro_rules! read_by {
    ($type:ty, $parse:expr) => {
        read_by!($type, $parse, |deserializer| <String as serde::Deserialize>::deserialize(
            deserializer
        ));
    };
    ($type:ty, $parse:expr, or a list joined by $joint:literal) => {
        read_by!($type, $parse, |deserializer| {
            <$crate::settings::value::Texts as serde::Deserialize>::deserialize(deserializer)
                .map(|texts| texts.into_vec().join($joint))
        });
    };
    ($type:ty, $parse:expr, $text_from:expr) => {
        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $parse(text)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text_from: fn(D) -> Result<String, D::Error> = $text_from;
                $crate::settings::value::parsed(&text_from(deserializer)?)
            }
        }
    };
}
pub(crate) use read_by;

/// One value, or a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a value, or a list of values")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Texts {
    pub fn into_vec(self) -> Vec<String> {
        match self {
            Self::One(text) => vec![text],
            Self::Many(texts) => texts,
        }
    }
}

pub fn parsed<T: std::str::FromStr<Err = String>, E: de::Error>(text: &str) -> Result<T, E> {
    text.parse().map_err(|expected| E::custom(format!("{expected}, not `{text}`")))
}

/// One of a type's names, in any letter case.
pub fn parse_choice<T: ValueEnum>(text: &str) -> Parsed<T> {
    T::from_str(text, true).map_err(|_| {
        let is_shown = |choice: &&T| choice.to_possible_value().is_some_and(|it| !it.is_hide_set());
        let names = T::value_variants().iter().filter(is_shown).cloned().map(name_of);
        format!("expected one of {}", Vec::from_iter(names).join(", "))
    })
}
