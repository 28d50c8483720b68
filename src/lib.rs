//! Plain-language tests of what an Emacs user sees, as an Emacs dynamic module.

mod agent;
mod atomic;
mod child;
mod deadline;
mod driver;
mod lisp_api;
mod mcp;
mod mutation;
mod provider;
mod recording;
mod report;
mod run;
mod secrets;
mod spec;
mod step;
mod text;
mod tools;
