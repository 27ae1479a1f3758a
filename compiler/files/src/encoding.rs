//! Between a file's bytes and its text.

use std::io;
use std::path::Path;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

/// The bytes of a file as UTF-8, going by its byte-order mark. Other bytes are kept as they are.
pub fn decode(bytes: Bytes) -> Bytes {
    match Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => bytes.slice(mark..),
        Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned().into(),
        None => bytes,
    }
}

/// For a file that is only read: bytes that are not UTF-8, as in a Latin-1 comment, are replaced.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(UTF_8.decode(&std::fs::read(path)?).0.into_owned())
}

/// Undoes [`decode`]: gives `text` the encoding and the byte-order mark of the file `original`.
pub fn encode_like(original: &[u8], text: Vec<u8>) -> io::Result<Vec<u8>> {
    let Some((encoding, mark)) = Encoding::for_bom(original) else { return Ok(text) };
    let (mark, content) = original.split_at(mark);
    if encoding == UTF_8 {
        return Ok([mark, &text].concat());
    }
    if encoding.decode_without_bom_handling_and_without_replacement(content).is_none() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it is damaged UTF-16, so bytes would be lost"));
    }
    let bytes_of = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
    Ok(mark.iter().copied().chain(String::from_utf8_lossy(&text).encode_utf16().flat_map(bytes_of)).collect())
}
