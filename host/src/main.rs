//! The `hookcage` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    hookcage::main()
}
