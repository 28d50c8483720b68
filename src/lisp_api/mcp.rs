//! The functions behind `llm-test-mcp`.

use super::data::{from_lisp, refuse};
use crate::mcp::Server;
use crate::run::Inbox;
use emacs::{Result, Value, defun};

/// Start to serve MCP with the plist OPTIONS, and return the server. Its events go to INBOX.
#[defun(user_ptr)]
fn start_server(inbox: &Inbox, options: Value<'_>) -> Result<Server> {
    Server::start(inbox.controller(), from_lisp(options)?)
        .or_else(|error| refuse(options.env, &format!("Cannot serve MCP: {error}")))
}

/// Return non-nil once the input of SERVER has ended, and its children are gone.
#[defun]
fn server_ended_p(server: &Server) -> Result<bool> {
    Ok(server.has_ended())
}
