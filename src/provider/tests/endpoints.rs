//! Which key and which proxy an endpoint gets. No request is sent.

use super::*;

const PROXY: &str = "http://127.0.0.1:3128";

fn is_proxied(url: &str, variables: &[(&str, &str)]) -> bool {
    let variables = variables
        .iter()
        .map(|&(name, value)| (name.into(), value.into()));
    let connections = Connections::new(variables.collect());
    let proxy = connections.proxy(&endpoint("openai", url)).unwrap();
    proxy.is_some()
}

fn is_exempt(host: &str, no_proxy: &str) -> bool {
    let variables = [("https_proxy", PROXY), ("no_proxy", no_proxy)];
    !is_proxied(&format!("https://{host}"), &variables)
}

#[test]
fn a_vendors_host_gets_that_vendors_key() {
    let variables = |url| endpoint("openai-chat", url).key_variables();
    assert_eq!(variables("https://api.openai.com/v1"), ["OPENAI_API_KEY"]);
    assert_eq!(
        variables("https://openrouter.ai/v1"),
        ["OPENROUTER_API_KEY"]
    );
}

#[test]
fn a_gateway_on_loopback_gets_the_key_of_its_api() {
    let gateway = endpoint("anthropic", "http://127.0.0.1:1");
    assert_eq!(gateway.key_variables(), ["ANTHROPIC_API_KEY"]);
}

#[test]
fn other_servers_get_no_vendors_key() {
    for (api, url) in [
        ("openai-chat", "http://localhost:8080/v1"),
        ("anthropic", "https://api.anthropic.com.example.org"),
    ] {
        assert!(endpoint(api, url).key_variables().is_empty(), "{url}");
    }
}

#[test]
fn a_proxy_serves_only_its_scheme() {
    assert!(is_proxied("https://a.example", &[("https_proxy", PROXY)]));
    assert!(!is_proxied("http://a.example", &[("https_proxy", PROXY)]));
}

#[test]
fn loopback_is_never_proxied() {
    for url in ["https://[::1]", "https://localhost", "https://127.0.0.2"] {
        assert!(!is_proxied(url, &[("https_proxy", PROXY)]), "{url}");
    }
}

#[test]
fn no_proxy_covers_a_host_and_its_subdomains() {
    for entry in ["a.example", ".a.example", "*.a.example", "*a.example"] {
        assert!(is_exempt("a.example", entry), "{entry}");
        assert!(is_exempt("x.a.example:8443", entry), "{entry}");
        assert!(!is_exempt("ba.example", entry), "{entry}");
    }
}

#[test]
fn no_proxy_is_split_at_commas_and_spaces() {
    let list = " a.example, b.example c.example,,";
    for host in ["a.example", "b.example", "c.example"] {
        assert!(is_exempt(host, list), "{host}");
    }
    assert!(!is_exempt("d.example", list));
}

#[test]
fn no_proxy_ignores_case() {
    assert!(is_exempt("a.example", "A.Example"));
    assert!(is_exempt("X.A.Example", "a.example"));
}

#[test]
fn a_star_in_no_proxy_covers_every_host() {
    assert!(is_exempt("a.example", "b.example, *"));
}

#[test]
fn an_exempt_host_needs_no_valid_proxy() {
    let variables = [("https_proxy", "not a URL"), ("no_proxy", "a.example")];
    assert!(!is_proxied("https://a.example", &variables));
}
