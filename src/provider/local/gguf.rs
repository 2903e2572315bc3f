//! The file of quantised weights: version 2 of GGUF, with no metadata and two types of tensor.

use super::matrix::{BLOCK_LENGTH, Entries, Matrix, QuantisedBlock};
use half::f16;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// With the version.
const MAGIC: [u8; 8] = *b"GGUF\x02\0\0\0";
/// The header and each tensor are padded to a multiple of this.
const ALIGNMENT: usize = 32;
const TYPE_F32: u32 = 0;
const TYPE_Q8_0: u32 = 8;
/// A 16-bit scale, and a byte for each value.
const BLOCK_BYTES: usize = 2 + BLOCK_LENGTH;

pub struct NamedTensor {
    pub name: String,
    pub shape: Vec<usize>,
    pub entries: Entries,
}

pub fn write(file: &File, tensors: &[NamedTensor]) -> io::Result<()> {
    let mut header = MAGIC.to_vec();
    let long = |number: usize| (number as u64).to_le_bytes();
    header.extend(long(tensors.len()));
    header.extend(long(0));
    let mut offset = 0;
    for tensor in tensors {
        let (type_code, size) = match &tensor.entries {
            Entries::Exact(values) => (TYPE_F32, size_of_val(values.as_slice())),
            Entries::Quantised(blocks) => (TYPE_Q8_0, blocks.len() * BLOCK_BYTES),
        };
        header.extend(long(tensor.name.len()));
        header.extend(tensor.name.as_bytes());
        header.extend((tensor.shape.len() as u32).to_le_bytes());
        for length in tensor.shape.iter().rev() {
            header.extend(long(*length));
        }
        header.extend(type_code.to_le_bytes());
        header.extend(long(offset));
        offset += size.next_multiple_of(ALIGNMENT);
    }
    let mut writer = BufWriter::new(file);
    let data = tensors.iter().map(|tensor| encode(&tensor.entries));
    for mut bytes in std::iter::once(header).chain(data) {
        bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        writer.write_all(&bytes)?;
    }
    writer.flush()?;
    file.sync_all()
}

fn encode(entries: &Entries) -> Vec<u8> {
    match entries {
        Entries::Exact(values) => values.iter().flat_map(|one| one.to_le_bytes()).collect(),
        Entries::Quantised(blocks) => {
            let mut bytes = Vec::with_capacity(blocks.len() * BLOCK_BYTES);
            for block in blocks {
                bytes.extend(f16::from_f32(block.scale).to_le_bytes());
                bytes.extend(block.multiples.map(i8::cast_unsigned));
            }
            bytes
        }
    }
}

fn decode_block(bytes: &[u8; BLOCK_BYTES]) -> QuantisedBlock {
    let [low, high, multiples @ ..] = *bytes;
    QuantisedBlock {
        scale: f16::from_le_bytes([low, high]).to_f32(),
        multiples: multiples.map(u8::cast_signed),
    }
}

struct TensorPlace {
    /// Innermost first.
    shape: Vec<usize>,
    type_code: u32,
    offset: usize,
}

pub struct GgufFile {
    file: File,
    places: HashMap<String, TensorPlace>,
    data_start: u64,
}

impl GgufFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let mut header = BufReader::new(&file);
        let magic = array(&mut header)?;
        let tensor_count = long(&mut header)?;
        let metadata_count = long(&mut header)?;
        if magic != MAGIC || metadata_count != 0 {
            return Err(damaged());
        }
        let mut places = HashMap::new();
        for _ in 0..tensor_count {
            let name_length = long(&mut header)?;
            let name = bytes(&mut header, name_length)?;
            let mut shape = Vec::new();
            for _ in 0..u32::from_le_bytes(array(&mut header)?) {
                shape.push(long(&mut header)?);
            }
            let place = TensorPlace {
                shape,
                type_code: u32::from_le_bytes(array(&mut header)?),
                offset: long(&mut header)?,
            };
            places.insert(String::from_utf8_lossy(&name).into_owned(), place);
        }
        let data_start = header.stream_position()?.next_multiple_of(ALIGNMENT as u64);
        Ok(Self {
            file,
            places,
            data_start,
        })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    /// A vector is read as a matrix of one row.
    pub fn matrix(&self, name: &str) -> io::Result<Matrix> {
        let Some(place) = self.places.get(name) else {
            return Err(io::Error::other(format!("it has no tensor {name}")));
        };
        let (rows, columns) = match place.shape[..] {
            [columns] if columns > 0 => (1, columns),
            [columns, rows] if columns > 0 => (rows, columns),
            _ => return Err(damaged()),
        };
        let count = rows.saturating_mul(columns);
        let mut file = &self.file;
        let start = self.data_start.saturating_add(place.offset as u64);
        file.seek(SeekFrom::Start(start))?;
        let entries = match place.type_code {
            TYPE_F32 => {
                let bytes = bytes(&mut file, count.saturating_mul(size_of::<f32>()))?;
                let (values, _) = bytes.as_chunks();
                Entries::Exact(values.iter().copied().map(f32::from_le_bytes).collect())
            }
            TYPE_Q8_0 if columns.is_multiple_of(BLOCK_LENGTH) => {
                let size = (count / BLOCK_LENGTH).saturating_mul(BLOCK_BYTES);
                let bytes = bytes(&mut file, size)?;
                let (blocks, _) = bytes.as_chunks();
                Entries::Quantised(blocks.iter().map(decode_block).collect())
            }
            _ => return Err(damaged()),
        };
        Ok(Matrix {
            rows,
            columns,
            entries,
        })
    }
}

fn damaged() -> io::Error {
    io::Error::other("its quantised copy is damaged")
}

fn array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn long(from: &mut impl Read) -> io::Result<usize> {
    usize::try_from(u64::from_le_bytes(array(from)?)).map_err(|_| damaged())
}

/// No room is reserved for `count`, which in a damaged file may be anything.
fn bytes(from: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(count as u64).read_to_end(&mut bytes)?;
    if bytes.len() < count {
        return Err(damaged());
    }
    Ok(bytes)
}
