//! Reads the audit log from either end, in little memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::files;

const BLOCK: u64 = 1 << 20;

/// The bytes of these files, in blocks of whole lines.
pub fn blocks(paths: Vec<PathBuf>) -> impl DoubleEndedIterator<Item = Result<Vec<u8>>> {
    paths.into_iter().flat_map(|path| {
        let opened = files::open(&path).and_then(|file| Ok(file.map(blocks_of).transpose()?));
        let (blocks, error) = match opened {
            Ok(blocks) => (blocks, None),
            Err(error) => (None, Some(Err(error))),
        };
        let all = blocks.into_iter().flatten().chain(error);
        all.map(move |block| block.with_context(|| format!("cannot read {}", path.display())))
    })
}

fn blocks_of(file: File) -> io::Result<impl DoubleEndedIterator<Item = Result<Vec<u8>>>> {
    Ok((0..file.metadata()?.len().div_ceil(BLOCK)).map(move |index| block(&file, index)))
}

/// The lines that start in one block.
fn block(file: &File, index: u64) -> Result<Vec<u8>> {
    let (mut reader, mut bytes) = (BufReader::new(file), Vec::with_capacity(2 * BLOCK as usize));
    reader.seek(SeekFrom::Start((index * BLOCK).saturating_sub(1)))?;
    let skipped = if index == 0 { 0 } else { reader.skip_until(b'\n')?.saturating_sub(1) };
    reader.by_ref().take(BLOCK.saturating_sub(skipped as u64)).read_to_end(&mut bytes)?;
    if bytes.last().is_some_and(|last| *last != b'\n') {
        reader.read_until(b'\n', &mut bytes)?;
    }
    Ok(bytes)
}

#[test]
fn each_line_is_whole_in_one_block() {
    let (file, size) = (tempfile::NamedTempFile::new().unwrap(), BLOCK as usize);
    for first in [size - 2, size - 1, size, size + 1, 2 * size - 1, 3 * size] {
        let text = format!("{}\né\n\nlast", "a".repeat(first));
        std::fs::write(&file, &text).unwrap();
        let found = blocks(vec![file.path().into()]).rev();
        let found = Vec::from_iter(found.map(|block| String::from_utf8(block.unwrap()).unwrap()));
        assert!(found.iter().rev().flat_map(|block| block.lines()).eq(text.lines()), "{first}");
    }
}
