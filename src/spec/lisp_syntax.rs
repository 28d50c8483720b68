//! Finds unbalanced Lisp before a child is started for it.

/// Says what is wrong with the parentheses or strings of `code`, if anything is.
pub fn imbalance(code: &str) -> Option<String> {
    let mut open: Vec<(char, usize)> = Vec::new();
    let mut chars = code.char_indices().peekable();
    let mut in_symbol = false;
    let near =
        |offset: usize| crate::text::cut(code[offset..].lines().next().unwrap_or_default(), 40);
    while let Some((offset, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            ';' => drop(chars.find(|&(_, c)| c == '\n')),
            // A character such as ?( or ?\C-(.
            '?' if !in_symbol => {
                while chars.next().is_some_and(|(_, c)| c == '\\') {
                    let modifier = chars.next().map(|(_, c)| c);
                    if modifier != Some('^') && chars.next_if(|&(_, c)| c == '-').is_none() {
                        break;
                    }
                }
            }
            '"' => loop {
                match chars.next() {
                    Some((_, '\\')) => drop(chars.next()),
                    Some((_, '"')) => break,
                    Some(_) => {}
                    None => {
                        return Some(format!(
                            "the string at `{}` is never closed; add a `\"`",
                            near(offset)
                        ));
                    }
                }
            },
            '(' => open.push((')', offset)),
            '[' => open.push((']', offset)),
            ')' | ']' if open.pop().is_none_or(|(closer, _)| closer != c) => {
                let line = code[..offset].matches('\n').count() + 1;
                return Some(format!(
                    "a `{c}` on its line {line} closes no parenthesis or bracket; remove it"
                ));
            }
            _ => {}
        }
        in_symbol = !c.is_whitespace() && !"()[]\"'`,;".contains(c);
    }
    open.first().map(|&(closer, offset)| {
        format!(
            "the parenthesis at `{}` is never closed; add a `{closer}`",
            near(offset)
        )
    })
}
