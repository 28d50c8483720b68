//! The tools that a model is offered, and the lenient reading of its calls.

mod call;
mod schema;
mod table;

pub use call::{BadCall, ParsedCall, parse_call};
pub use schema::{ArgumentKind, Tool};
pub use table::{agent_tools, mcp_tools, review_tools, step_tools};

#[cfg(test)]
mod tests;
