//! Computes a fingerprint of a type's outermost serde schema, which tells a changed type from the
//! one that was saved.

use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor, value::Error};

/// Returns a hash of the type's field names, variant names or tuple length, looking through
/// newtypes. The type's own name is no part of it, and no value is made.
pub(super) fn fingerprint_of<T: DeserializeOwned>() -> u32 {
    let mut description = String::new();
    _ = T::deserialize(Probe(&mut description));
    crc32fast::hash(description.as_bytes())
}

/// Notes the first thing that it is asked for, and then fails.
struct Probe<'a>(&'a mut String);

impl Probe<'_> {
    fn note<T>(self, description: &str) -> Result<T, Error> {
        self.0.push_str(description);
        Err(Error::custom("probed"))
    }
}

macro_rules! plain {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            self.note(stringify!($method))
        }
    )*};
}

type Names = &'static [&'static str];

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    plain! {
        deserialize_any deserialize_bool deserialize_char deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_map deserialize_option deserialize_seq deserialize_unit
    }

    serde::forward_to_deserialize_any!(str string bytes byte_buf unit_struct identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        inner: V,
    ) -> Result<V::Value, Error> {
        inner.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, _: V) -> Result<V::Value, Error> {
        self.note(&len.to_string())
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        _: V,
    ) -> Result<V::Value, Error> {
        self.note(&len.to_string())
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        _: V,
    ) -> Result<V::Value, Error> {
        self.note(&fields.join(","))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        _: V,
    ) -> Result<V::Value, Error> {
        self.note(&variants.join("|"))
    }
}
