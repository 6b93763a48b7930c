//! Finds the names and the types of an output's columns, from the parts that it has seen.

use std::collections::HashMap;

use crate::error::Error;
use crate::output::column_type::ColumnType;
use crate::output::columns::{Computed, OutColumns};
use crate::output::part::{PartColumn, TablePart, TypedColumn};

/// More columns than this are the keys of a map, and would make every row huge.
const MOST_OTHERS: usize = 4096;

pub(super) struct GrowingSchema {
    /// Those that are named, and then the others in the order in which they appeared.
    columns: Vec<GrowingColumn>,
    named: usize,
    others_at: Option<usize>,
    /// The position in `columns` of each of the others.
    positions: HashMap<String, usize>,
    /// Whether the output's format has a type for each column.
    has_types: bool,
}

#[derive(Default)]
struct GrowingColumn {
    name: String,
    column_type: ColumnType,
    /// Whether no value can change the type.
    is_fixed: bool,
    /// The type of the computed values, if an input's own may take their place.
    usual_type: Option<ColumnType>,
    arrow: ArrowType,
}

#[derive(Default)]
enum ArrowType {
    /// There has been no value.
    #[default]
    Unseen,
    /// All values have had this one: its name, and a stream that has it.
    Shared(String, Vec<u8>),
    None,
}

impl GrowingSchema {
    pub(super) fn new(wanted: &OutColumns, has_types: bool) -> Self {
        let columns = wanted.named.iter().map(|column| {
            let computed = column.computed.filter(|computed| !computed.gives_way());
            let fixed = column.declared.clone();
            let fixed = fixed.or(computed.map(Computed::column_type));
            GrowingColumn {
                name: column.name.clone(),
                is_fixed: fixed.is_some(),
                column_type: fixed.unwrap_or_default(),
                usual_type: column.computed.map(Computed::column_type),
                arrow: ArrowType::Unseen,
            }
        });
        Self {
            columns: columns.collect(),
            named: wanted.named.len(),
            others_at: wanted.others_at,
            positions: HashMap::new(),
            has_types,
        }
    }

    /// Whether no later part can change it.
    pub(super) fn is_settled(&self) -> bool {
        let mut columns = self.columns.iter();
        self.others_at.is_none() && (!self.has_types || columns.all(|column| column.is_fixed))
    }

    pub(super) fn learn(&mut self, part: &TablePart) -> Result<(), Error> {
        for (position, column) in part.columns.iter().enumerate() {
            let position = match position < self.named {
                true => position,
                false => self.position_of_other(&column.name)?,
            };
            if self.has_types {
                self.columns[position].learn(column, part.rows);
            }
        }
        Ok(())
    }

    fn position_of_other(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(&position) = self.positions.get(name) {
            return Ok(position);
        }
        if self.positions.len() == MOST_OTHERS {
            let cause = "--columns: * stands for more than the limit of 4,096 columns";
            return Err(Error::Usage(cause.into()));
        }
        self.positions.insert(name.into(), self.columns.len());
        self.columns.push(GrowingColumn {
            name: name.into(),
            ..GrowingColumn::default()
        });
        Ok(self.columns.len() - 1)
    }

    /// Moves the others from the end to their place.
    fn put_in_order<T>(&self, columns: &mut [T]) {
        if let Some(at) = self.others_at {
            columns[at..].rotate_left(self.named - at);
        }
    }

    pub(super) fn typed_columns(&self) -> Vec<TypedColumn> {
        let mut columns: Vec<_> = self.columns.iter().map(GrowingColumn::typed).collect();
        self.put_in_order(&mut columns);
        columns
    }

    /// Gives a part that has been learnt all the columns, in order.
    pub(super) fn complete(&self, part: &mut TablePart) {
        let others = part.columns.split_off(self.named);
        let empty = self.columns[self.named..].iter().map(|column| PartColumn {
            name: column.name.clone(),
            ..PartColumn::default()
        });
        part.columns.extend(empty);
        for column in others {
            let position = self.positions[&column.name];
            part.columns[position] = column;
        }
        self.put_in_order(&mut part.columns);
    }
}

impl GrowingColumn {
    fn learn(&mut self, part: &PartColumn, rows: usize) {
        if self.is_fixed {
            return;
        }
        // If the first input has no `line` of its own, the rows need not wait for those that do.
        if let (Some(usual), ArrowType::Unseen) = (&self.usual_type, &self.arrow)
            && !part.is_own
            && rows > 0
        {
            self.column_type = usual.clone();
            self.is_fixed = true;
            return;
        }
        let mut has_values = false;
        for value in part.values.iter() {
            has_values |= !value.is_null();
            self.column_type.widen(value);
        }
        match &self.arrow {
            _ if !has_values && part.arrow.is_empty() => {}
            ArrowType::Unseen if !part.arrow.is_empty() => {
                self.arrow = ArrowType::Shared(part.arrow_type.clone(), part.arrow.clone());
            }
            ArrowType::Shared(name, _) if *name == part.arrow_type => {}
            _ => self.arrow = ArrowType::None,
        }
        self.is_fixed = matches!(
            (&self.column_type, &self.arrow),
            (ColumnType::Text, ArrowType::None)
        );
    }

    fn typed(&self) -> TypedColumn {
        let usual = self.usual_type.as_ref();
        let usual = usual.filter(|_| self.column_type == ColumnType::Null);
        TypedColumn {
            name: self.name.clone(),
            column_type: usual.unwrap_or(&self.column_type).clone(),
            arrow: match &self.arrow {
                ArrowType::Shared(_, stream) => Some(stream.clone()),
                _ => None,
            },
        }
    }
}
