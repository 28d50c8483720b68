//! Serves the Model Context Protocol, so that a coding agent can record and run tests.

mod call;
mod long_work;
mod protocol;
mod served;
mod server;
mod suite_tools;
mod test_worker;
mod wire;

pub use served::ServerOptions;
pub use server::serve;

#[cfg(test)]
mod tests;
