//! Plain-language tests of what an Emacs user sees, as an Emacs dynamic module.

mod agent;
mod atomic;
mod child;
mod deadline;
mod driver;
mod explore;
mod lisp_api;
mod mcp;
mod mutation;
mod open_test;
mod project;
mod provider;
mod recording;
mod report;
mod results;
mod run;
mod secrets;
mod session;
mod settings;
mod spec;
mod step;
mod task;
mod test_env;
mod text;
mod tools;
