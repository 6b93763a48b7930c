//! Opens an Arrow IPC file or stream, and decodes its record batches.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_ipc::{Footer, root_as_footer};
use arrow_schema::SchemaRef;

use super::messages::{IpcMessages, Message, broken, read, unreadable, unsigned};
use super::window;
use crate::error::ReadError;
use crate::format::records::arrow::file::{
    Batches, IpcStyle, Portion, Portions, TableEncoding, TableFile, fitting_rows,
};
use crate::format::records::arrow::guard::{guarded, unsupported};
use crate::format::{Format, ReadOptions};
use crate::input::Store;

/// A file begins and ends with this. A stream has no such mark.
const MAGIC: &[u8] = b"ARROW1";
/// The length of a file's footer, and the magic.
const TAIL_LENGTH: usize = 10;
/// Room for the mark that ends the messages, and for padding.
const MOST_UNUSED_BYTES: u64 = 64;

/// A larger batch is read a few rows at a time, if it can be.
const LARGEST_WHOLE_BATCH: u64 = 4 << 20;

pub(crate) struct IpcFile {
    schema: SchemaRef,
    style: IpcStyle,
    messages: IpcMessages,
}

impl IpcFile {
    fn open_stream(store: Store) -> Result<Self, ReadError> {
        let mut messages = IpcMessages::Stream { store, next: 0 };
        let first = messages.next()?.ok_or_else(|| broken("it has no schema"))?;
        Ok(Self {
            schema: read_schema(first.header()?.header_as_schema())?,
            style: IpcStyle {
                is_stream: true,
                ..IpcStyle::default()
            },
            messages,
        })
    }

    fn open_file(store: Store) -> Result<Self, ReadError> {
        let tail_start = store.length.saturating_sub(TAIL_LENGTH as u64);
        let mut tail = [0; TAIL_LENGTH];
        tail.copy_from_slice(&read(&store, tail_start, TAIL_LENGTH as u64)?);
        let length = read_footer_length(tail).map_err(broken)? as u64;
        let start = tail_start.saturating_sub(length);
        let footer = read(&store, start, length)?;
        let footer = root_as_footer(&footer).map_err(unreadable)?;
        let mut style = IpcStyle::default();
        for pair in footer.custom_metadata().into_iter().flatten() {
            let key = pair.key().unwrap_or_default().to_owned();
            let value = pair.value().unwrap_or_default().to_owned();
            style.footer_metadata.push((key, value));
        }
        Ok(Self {
            schema: read_schema(footer.schema())?,
            style,
            messages: IpcMessages::Listed {
                store,
                starts: listed_messages(footer, start, length)?,
            },
        })
    }
}

fn read_schema(schema: Option<arrow_ipc::Schema<'_>>) -> Result<SchemaRef, ReadError> {
    let schema = schema.ok_or_else(|| broken("it has no schema"))?;
    if !schema.endianness().equals_to_target_endianness() {
        return Err(unsupported(Format::Arrow, "the other byte order"));
    }
    let schema = try_fb_to_schema(schema);
    schema
        .map(Arc::new)
        .map_err(|error| unsupported(Format::Arrow, format_args!("a column type ({error})")))
}

/// Where a file's dictionaries and then its batches start. They must reach up to its footer.
fn listed_messages(
    footer: Footer<'_>,
    footer_start: u64,
    footer_length: u64,
) -> Result<VecDeque<u64>, ReadError> {
    let dictionaries = footer.dictionaries().into_iter().flatten();
    let blocks = dictionaries.chain(footer.recordBatches().into_iter().flatten());
    let mut starts = VecDeque::new();
    let mut listed_bytes: u64 = 0;
    for block in blocks {
        starts.push_back(unsigned(block.offset())?);
        listed_bytes = listed_bytes
            .saturating_add(unsigned(block.metaDataLength().into())?)
            .saturating_add(unsigned(block.bodyLength())?);
    }
    // Before the first is the schema, which the footer repeats. It and the magic may each be padded.
    let first = starts.iter().copied().min();
    let first = first.unwrap_or(footer_length + 2 * MOST_UNUSED_BYTES);
    let unused = footer_start.saturating_sub(first.saturating_add(listed_bytes));
    if unused > MOST_UNUSED_BYTES {
        return Err(broken(
            "its footer leaves data out, as when files are joined end to end",
        ));
    }
    Ok(starts)
}

impl TableFile for IpcFile {
    const FORMAT: Format = Format::Arrow;

    fn open(store: Store, _: &ReadOptions) -> Result<Self, ReadError> {
        let start = read(&store, 0, MAGIC.len() as u64)?;
        let mut file = if start == MAGIC {
            Self::open_file(store)?
        } else {
            Self::open_stream(store)?
        };
        let mut messages = file.messages.clone();
        while let Some(message) = messages.next()? {
            if let Some(batch) = message.header()?.header_as_record_batch() {
                file.style.compression = batch.compression().map(|method| method.codec());
                break;
            }
        }
        Ok(file)
    }

    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn encoding(&self) -> TableEncoding {
        TableEncoding::Ipc(self.style.clone())
    }

    fn portions(&self, roots: &[usize], batch_rows: usize) -> Portions {
        Box::new(IpcPortions {
            messages: Some(self.messages.clone()),
            decoder: BatchDecoder {
                schema: self.schema.clone(),
                dictionaries: Arc::default(),
                roots: roots.into(),
                batch_rows,
            },
            rows_before: 0,
        })
    }
}

/// All that a batch needs to be decoded, besides its message.
#[derive(Clone)]
struct BatchDecoder {
    schema: SchemaRef,
    dictionaries: Arc<HashMap<i64, ArrayRef>>,
    roots: Arc<[usize]>,
    batch_rows: usize,
}

impl BatchDecoder {
    fn add_dictionary(&mut self, message: &Message) -> Result<(), ReadError> {
        let header = message.header()?;
        let Some(dictionary) = header.header_as_dictionary_batch() else {
            return Err(broken("a message is neither a batch nor a dictionary"));
        };
        let body = message.body(dictionary.data())?;
        let known = Arc::make_mut(&mut self.dictionaries);
        read_dictionary(&body, dictionary, &self.schema, known, &header.version()).map_err(broken)
    }

    fn decode(&self, message: &Message) -> Result<RecordBatch, ReadError> {
        let header = message.header()?;
        let batch = header.header_as_record_batch();
        let body = message.body(batch)?;
        read_record_batch(
            &body,
            batch.ok_or_else(|| broken("a batch is missing"))?,
            self.schema.clone(),
            &self.dictionaries,
            Some(&self.roots),
            &header.version(),
        )
        .map_err(broken)
    }

    /// The rows of a message in smaller batches. Nothing is read until the first is asked for.
    fn batches(self, message: Message, rows: u64, is_compressed: bool) -> Batches {
        let mut types = self.schema.fields().iter().map(|field| field.data_type());
        let is_large = message.stored_bytes() > LARGEST_WHOLE_BATCH;
        if is_compressed || !is_large || !types.all(window::supports) {
            return Box::new(
                std::iter::once(message).flat_map(move |message| self.slices(&message)),
            );
        }
        let most = fitting_rows(rows, message.stored_bytes()).min(self.batch_rows);
        let rows = usize::try_from(rows).unwrap_or(usize::MAX);
        Box::new((0..rows).step_by(most).map(move |start| {
            window::decode(
                &message,
                &self.schema,
                &self.roots,
                start..rows.min(start + most),
            )
        }))
    }

    /// Decodes a batch whole, and cuts it up.
    fn slices(&self, message: &Message) -> Batches {
        let whole = match self.decode(message) {
            Ok(whole) => whole,
            Err(error) => return Box::new(std::iter::once(Err(error))),
        };
        let most = self.batch_rows;
        let starts = (0..whole.num_rows()).step_by(most);
        Box::new(
            starts.map(move |start| Ok(whole.slice(start, most.min(whole.num_rows() - start)))),
        )
    }
}

struct IpcPortions {
    /// `None` after the end or an error.
    messages: Option<IpcMessages>,
    decoder: BatchDecoder,
    rows_before: u64,
}

impl IpcPortions {
    fn next_portion(&mut self, messages: &mut IpcMessages) -> Result<Option<Portion>, ReadError> {
        while let Some(message) = messages.next()? {
            let Some(batch) = message.header()?.header_as_record_batch() else {
                self.decoder.add_dictionary(&message)?;
                continue;
            };
            let rows = unsigned(batch.length())?;
            if rows == 0 {
                // Decoding proves that its columns are as empty as it claims.
                self.decoder.decode(&message)?;
                continue;
            }
            let rows_before = self.rows_before;
            self.rows_before = rows_before.saturating_add(rows);
            let is_compressed = batch.compression().is_some();
            return Ok(Some(Portion {
                rows_before,
                rows,
                stored_bytes: message.stored_bytes(),
                batches: self.decoder.clone().batches(message, rows, is_compressed),
            }));
        }
        Ok(None)
    }
}

impl Iterator for IpcPortions {
    type Item = Result<Portion, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut messages = self.messages.take()?;
        let portion = guarded(Format::Arrow, || self.next_portion(&mut messages)).transpose()?;
        if portion.is_ok() {
            self.messages = Some(messages);
        }
        Some(portion)
    }
}
