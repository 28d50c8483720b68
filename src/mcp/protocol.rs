//! The two eras of the protocol, and the answers that depend on no spec.

use super::wire::RpcError;
use crate::text::{cut, quoted};
use crate::tools::{Tool, mcp_tools};
use serde_json::{Value, json};

/// The versions of MCP that begin with `initialize`, the newest first. 2025-03-26 is left out,
/// since it alone demands that a server takes batches of requests.
const HANDSHAKE_VERSIONS: [&str; 3] = ["2025-11-25", "2025-06-18", "2024-11-05"];
const STATELESS_VERSION: &str = "2026-07-28";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const PROMPT: &str = "write-specs";
const PROMPT_DESCRIPTION: &str = "Write and record UI tests for an Emacs package.";
/// How long a client may keep a list, which changes only with llm-test.
const CACHE_MILLISECONDS: u64 = 3_600_000;

/// The generation of MCP that a client speaks: with a handshake, or stateless.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Era {
    /// The client opens with an `initialize` request.
    Handshake,
    /// Each request names its version.
    Stateless,
}

impl Era {
    /// The era of a request with `params`.
    pub fn of(params: &Value) -> Result<Self, RpcError> {
        match params["_meta"][VERSION_KEY].as_str() {
            None => Ok(Self::Handshake),
            Some(STATELESS_VERSION) if params["_meta"][CAPABILITIES_KEY].is_object() => {
                Ok(Self::Stateless)
            }
            Some(STATELESS_VERSION) => Err(RpcError::BadParameters(format!(
                "Under {STATELESS_VERSION}, `_meta` needs an object as {CAPABILITIES_KEY}."
            ))),
            Some(version) if HANDSHAKE_VERSIONS.contains(&version) => Ok(Self::Handshake),
            Some(unknown) => Err(RpcError::UnknownVersion {
                requested: unknown.to_owned(),
                supported: versions(),
            }),
        }
    }

    /// Adds to `result` the fields that this era of MCP requires in every result.
    pub fn complete(self, mut result: Value) -> Value {
        if self == Self::Stateless {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({SERVER_KEY: server_info()});
        }
        result
    }

    fn cacheable(self, mut result: Value) -> Value {
        if self == Self::Stateless {
            result["ttlMs"] = CACHE_MILLISECONDS.into();
            result["cacheScope"] = "public".into();
        }
        self.complete(result)
    }
}

/// The result of any `method` but a call of a tool. `confines` says whether children are confined.
pub fn answer(era: Era, method: &str, params: &Value, confines: bool) -> Result<Value, RpcError> {
    let capabilities = json!({"tools": {}, "prompts": {}});
    Ok(match method {
        "initialize" => {
            // Versions are dates, and a client knows earlier ones rather than later ones.
            let asked = params["protocolVersion"].as_str().unwrap_or_default();
            let version = HANDSHAKE_VERSIONS.into_iter().find(|known| *known <= asked);
            json!({
                "protocolVersion": version.unwrap_or(HANDSHAKE_VERSIONS[0]),
                "capabilities": capabilities,
                "serverInfo": server_info(),
                "instructions": INSTRUCTIONS,
            })
        }
        "server/discover" => Era::Stateless.cacheable(json!({
            "supportedVersions": versions(),
            "capabilities": capabilities,
            "instructions": INSTRUCTIONS,
        })),
        "ping" => era.complete(json!({})),
        "tools/list" => {
            let tools: Vec<Value> = mcp_tools()
                .iter()
                .map(|tool| describe(tool, confines))
                .collect();
            era.cacheable(json!({"tools": tools}))
        }
        "prompts/list" => era.cacheable(json!({"prompts": [{
            "name": PROMPT,
            "description": PROMPT_DESCRIPTION,
            "arguments": [{
                "name": "package",
                "description": "The package, or the part of it, to test",
                "required": false,
            }],
        }]})),
        "prompts/get" => era.complete(prompt(params)?),
        other => return Err(RpcError::UnknownMethod(quoted(&cut(other, 100)))),
    })
}

fn versions() -> Vec<&'static str> {
    std::iter::once(STATELESS_VERSION)
        .chain(HANDSHAKE_VERSIONS)
        .collect()
}

fn server_info() -> Value {
    json!({"name": "llm-test", "version": env!("CARGO_PKG_VERSION")})
}

fn describe(tool: &Tool, confines: bool) -> Value {
    let mut description = tool.description.to_owned();
    // An agent and its user read this before they call the tool.
    if tool.name == "mutate" && !confines {
        description +=
            " Mutants are wrong code, and here they run unconfined, with the user's rights.";
    }
    json!({
        "name": tool.name,
        "description": description,
        "inputSchema": tool.schema(),
        "annotations": annotations(tool, confines),
    })
}

/// What `tool` can do to the user's machine. Clients decide by this whether to ask for approval.
fn annotations(tool: &Tool, confines: bool) -> Value {
    let only_reads = ["list-tests", "look", "screenshot"].contains(&tool.name);
    let replaces_recordings =
        ["pass-test", "fail-test", "run-tests", "accept"].contains(&tool.name);
    let runs_no_lisp = only_reads || ["suggest-improvement", "give-up"].contains(&tool.name);
    // Even a key can run any Lisp, and an unconfined child has the user's rights.
    let is_unbounded = !runs_no_lisp && !confines;
    json!({
        "readOnlyHint": only_reads,
        "destructiveHint": replaces_recordings || is_unbounded,
        "openWorldHint": is_unbounded,
    })
}

fn prompt(params: &Value) -> Result<Value, RpcError> {
    if params["name"] != PROMPT {
        return Err(RpcError::BadParameters(format!(
            "The only prompt is {PROMPT}."
        )));
    }
    let named = params["arguments"]["package"].as_str().map(str::trim);
    let package = named.filter(|name| !name.is_empty());
    let text = format!(
        "Write UI tests for {}, with the llm-test tools.\n\n{}\n{INSTRUCTIONS}",
        package.unwrap_or("the Emacs package in this folder"),
        include_str!("write-specs.txt"),
    );
    Ok(json!({
        "description": PROMPT_DESCRIPTION,
        "messages": [{"role": "user", "content": {"type": "text", "text": text}}],
    }))
}
