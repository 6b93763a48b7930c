//! The elements of a document.

use std::ops::Range;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{DEPTH_LIMIT, ReadError};
use crate::text::count_line_ends;

#[derive(Default)]
pub(super) struct Element {
    pub(super) tag: String,
    pub(super) at: Range<usize>,
    /// Where the name in its start tag ends.
    pub(super) name_end: usize,
    pub(super) attributes: Vec<(String, String)>,
    /// All that is not within a child.
    pub(super) text: String,
    pub(super) children: Vec<Element>,
}

/// The document as an element without a tag, and where its comments are.
pub(super) fn parse(text: &str) -> Result<(Element, Vec<Range<usize>>), ReadError> {
    let line_at = |at: usize| count_line_ends(&text.as_bytes()[..at.min(text.len())]) + 1;
    let broken = |cause: &dyn std::fmt::Display, at| {
        ReadError::Corrupt(format!("broken XML: {cause}")).at(line_at(at))
    };
    let mut reader = Reader::from_str(text);
    let mut outer: Vec<Element> = Vec::new();
    let mut current = Element::default();
    let mut comments = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader
            .read_event()
            .map_err(|error| broken(&error, reader.error_position() as usize))?;
        let at = start..reader.buffer_position() as usize;
        let opened = |tag| Element::of(tag, at.clone()).map_err(|error| broken(&error, start));
        match &event {
            Event::Start(_) if outer.len() == DEPTH_LIMIT => {
                return Err(ReadError::TooDeep.at(line_at(start)));
            }
            Event::Start(tag) => outer.push(std::mem::replace(&mut current, opened(tag)?)),
            Event::Empty(tag) => current.children.push(opened(tag)?),
            Event::End(_) => {
                current.at.end = at.end;
                let closed = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                current.children.push(closed);
            }
            Event::Text(part) => current.text += part,
            Event::CData(part) => current.text += part,
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &**name);
                current.text += &unescape(&reference).unwrap_or(reference.as_str().into());
            }
            Event::Comment(_) => comments.push(at),
            Event::Eof if outer.is_empty() => return Ok((current, comments)),
            Event::Eof => {
                return Err(ReadError::Corrupt("the XML is cut short".into()).at(line_at(start)));
            }
            _ => {}
        }
    }
}

impl Element {
    fn of(tag: &BytesStart<'_>, at: Range<usize>) -> quick_xml::Result<Self> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = value.unwrap_or_else(|_| attribute.value.clone());
            attributes.push((attribute.key.0.to_owned(), value.into_owned()));
        }
        Ok(Self {
            tag: tag.local_name().into_inner().to_owned(),
            name_end: at.start + "<".len() + tag.name().into_inner().len(),
            at,
            attributes,
            ..Self::default()
        })
    }

    /// Its attributes, its text under its tag, and the same of its children, with dotted names.
    pub(super) fn values(&self) -> Vec<(String, String)> {
        let mut values = self.attributes.clone();
        if !self.text.trim().is_empty() {
            values.push((self.tag.clone(), self.text.trim().into()));
        }
        for child in &self.children {
            let mut inner = child.values();
            if inner.is_empty() {
                inner.push((child.tag.clone(), String::new()));
            }
            values.extend(
                inner
                    .into_iter()
                    .map(|(name, value)| match name == child.tag {
                        true => (name, value),
                        false => (format!("{}.{name}", child.tag), value),
                    }),
            );
        }
        values
    }
}
