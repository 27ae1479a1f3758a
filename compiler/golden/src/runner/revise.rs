//! `--update`: revises a copy of a test until it passes, and only then replaces the file.

use std::fs;

use bstr::ByteSlice;
use bytes::Bytes;

use super::Failure;
use super::execute::Execution;
use crate::lit::script;
use crate::update;

/// Annotations settle in two rounds, and CHECK lines that several RUN lines share in two more.
const ROUNDS: usize = 5;

impl Execution<'_> {
    /// Gives whether the file, which holds `saved`, was replaced.
    pub(super) fn update(&self, saved: &Bytes) -> Result<bool, Failure> {
        let path = &self.job.test.path;
        let copy = self.job.scratch.join(path.file_name().unwrap_or_default());
        fs::create_dir_all(&self.job.scratch)?;
        let mut draft = Draft::new(&rilm_files::decode(saved.clone()));
        for _ in 0..ROUNDS {
            let content = draft.bytes();
            let lines = self.run_lines(&script::parse(&content.to_str_lossy())?)?;
            let encoded = rilm_files::encode_like(saved, content)?;
            fs::write(&copy, &encoded)?;
            let mut observations = Vec::new();
            let outcome = self.run_all(&lines, &copy, Some(&mut observations));
            let revised = update::revise(&draft.text, &copy, &observations);
            // Writing over it would make ext4 wait for the disk.
            _ = fs::remove_file(&copy);
            if revised == draft.text {
                let is_updated = outcome.is_ok() && encoded != *saved;
                if is_updated {
                    rilm_files::rewrite(path, &encoded)?;
                }
                return Ok(is_updated);
            }
            draft.text = revised;
        }
        Ok(false)
    }
}

/// A test as a string. One that is not UTF-8 is taken as Latin-1, in which every byte comes back as it was.
struct Draft {
    text: String,
    is_latin1: bool,
}

impl Draft {
    fn new(bytes: &[u8]) -> Draft {
        match str::from_utf8(bytes) {
            Ok(text) => Draft { text: text.to_owned(), is_latin1: false },
            Err(_) => Draft { text: bytes.iter().copied().map(char::from).collect(), is_latin1: true },
        }
    }

    fn bytes(&self) -> Vec<u8> {
        if self.is_latin1 {
            self.text.chars().map(|character| u8::try_from(character).unwrap_or(b'?')).collect()
        } else {
            self.text.clone().into_bytes()
        }
    }
}
