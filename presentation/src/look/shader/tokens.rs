//! Splits WGSL into words and symbols, which is enough to find and rename what it declares.

/// A word, a number or one other character. Comments and white space are no tokens.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// This is where it starts, in bytes.
    pub offset: usize,
}

/// WGSL counts the two direction marks as white space.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}')
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !(letter.is_ascii() || is_blank(letter))
}

pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let ends_line = |letter| matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let (mut tokens, mut offset) = (Vec::new(), 0);
    while let Some(first) = source[offset..].chars().next() {
        let rest = &source[offset..];
        offset += if rest.starts_with("//") {
            rest.find(ends_line).unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            block_comment_length(rest.as_bytes())
        } else if is_blank(first) {
            first.len_utf8()
        } else {
            let word = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
            let text = &rest[..word.max(first.len_utf8())];
            tokens.push(Token { text, offset });
            text.len()
        };
    }
    tokens
}

/// Block comments nest. One that is never closed runs to the end.
fn block_comment_length(text: &[u8]) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        (depth, at) = match text[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

/// Lists the keyword and the name of each declaration at module scope.
pub(super) fn declarations<'a>(tokens: &[Token<'a>]) -> Vec<(&'a str, Token<'a>)> {
    let (mut found, mut depth) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "{" => depth += 1,
            "}" => depth -= 1,
            "fn" | "struct" | "const" | "alias" | "var" | "override" if depth == 0 => {
                let mut rest = tokens[index + 1..].iter();
                let mut name = rest.next();
                if name.is_some_and(|token| token.text == "<") {
                    name = rest.skip_while(|token| token.text != ">").nth(1);
                }
                found.extend(name.map(|name| (token.text, *name)));
            }
            _ => {}
        }
    }
    found
}
