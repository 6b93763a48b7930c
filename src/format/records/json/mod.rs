//! JSON documents: finds the tables in one, in any orient and at any depth.

mod columns;
mod emit;
mod find;

pub(crate) use find::read;
