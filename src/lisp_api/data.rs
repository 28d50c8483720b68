//! Converts between Lisp data and typed values.
//!
//! A struct is a plist with keywords, a sequence is a vector, and `nil` is false or absent.

use emacs::{Env, IntoLisp, Result, Value, Vector};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

/// Signals a `user-error`.
pub fn refuse<T>(env: &Env, message: &str) -> Result<T> {
    env.signal("user-error", (message,))
}

pub fn to_lisp<'e>(env: &'e Env, value: &impl Serialize) -> Result<Value<'e>> {
    build(env, &serde_json::to_value(value)?)
}

pub fn from_lisp<T: DeserializeOwned>(value: Value<'_>) -> Result<T> {
    serde_json::from_value(inspect(value)?).or_else(|error| refuse(value.env, &error.to_string()))
}

fn build<'e>(env: &'e Env, json: &Json) -> Result<Value<'e>> {
    match json {
        Json::Null => ().into_lisp(env),
        Json::Bool(truth) => truth.into_lisp(env),
        Json::Number(number) => number.as_i64().map_or_else(
            || number.as_f64().into_lisp(env),
            |whole| whole.into_lisp(env),
        ),
        Json::String(text) => text.into_lisp(env),
        Json::Array(items) => env.vector(
            &items
                .iter()
                .map(|item| build(env, item))
                .collect::<Result<Vec<_>>>()?[..],
        ),
        Json::Object(members) => {
            let mut plist = Vec::new();
            for (name, member) in members {
                plist.extend([env.intern(&format!(":{name}"))?, build(env, member)?]);
            }
            env.list(&plist[..])
        }
    }
}

fn inspect(value: Value<'_>) -> Result<Json> {
    let env = value.env;
    let name = |symbol: Value<'_>| text(env.call("symbol-name", [symbol])?);
    Ok(match name(env.type_of(value)?)?.as_str() {
        "integer" => value.into_rust::<i64>()?.into(),
        "float" => value.into_rust::<f64>()?.into(),
        "string" => text(value)?.into(),
        "vector" => value
            .into_rust::<Vector>()?
            .into_iter()
            .map(inspect)
            .collect::<Result<_>>()?,
        "cons" => {
            let (mut members, mut rest) = (serde_json::Map::new(), value);
            while rest.is_not_nil() {
                let (key, tail): (Value, Value) = (rest.car()?, rest.cdr()?);
                let member: Value = tail.car()?;
                if member.is_not_nil() {
                    members.insert(
                        name(key)?.trim_start_matches(':').to_owned(),
                        inspect(member)?,
                    );
                }
                rest = tail.cdr()?;
            }
            members.into()
        }
        _ => match name(value)?.as_str() {
            "nil" => Json::Null,
            "t" => true.into(),
            other => other.into(),
        },
    })
}

/// Converts a Lisp string, by way of its UTF-8 bytes. The module API refuses a string with raw
/// bytes, which a file name has under `LANG=C`.
fn text(value: Value<'_>) -> Result<String> {
    let env = value.env;
    let bytes: Vec<u8> = env
        .call(
            "encode-coding-string",
            (value, env.intern("utf-8-unix")?, true),
        )?
        .into_rust()?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
