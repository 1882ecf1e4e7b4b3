//! Reading and writing files.
#![cfg(feature = "import")]

mod conformance;
