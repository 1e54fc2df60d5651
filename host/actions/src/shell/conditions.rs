//! What `test`, `[` and `[[` show about the commands that they guard.
//!
//! No branch is skipped on their word, since an earlier command may change the answer.

use brush_parser::ast::ExtendedTestExpr;

use super::word::Kind;
use super::{Result, Shell, Stream, Word};
use crate::machine::clean;

/// A test, which may well go either way.
#[derive(Clone)]
pub struct Test {
    /// The file, if it is a test of whether one exists.
    path: Option<String>,
    /// Whether the test succeeds when the file is there.
    pub positive: bool,
}

impl Shell<'_> {
    pub(super) fn test(&mut self, args: &[Word]) -> Stream {
        // A variable that is tested is no longer one that nobody thought might be empty.
        for word in args {
            if let [(Kind::Unset, text)] = word.pieces().collect::<Vec<_>>()[..] {
                let mut names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
                self.forget(names.find(|name| !name.is_empty()).unwrap_or_default());
            }
        }
        let args = args.strip_suffix(&[Word::pattern("]")]).unwrap_or(args);
        let (positive, args) = match args {
            [not, rest @ ..] if not.text() == "!" => (false, rest),
            _ => (true, args),
        };
        let path = match args {
            [operator, file] if ["-e", "-f", "-s"].contains(&&*operator.text()) => {
                self.absolute(file).known().map(|path| clean(&path))
            }
            _ => None,
        };
        Stream { tested: Some(Test { path, positive }), ..Stream::SILENT }
    }

    pub(super) fn extended_test(&mut self, expression: &ExtendedTestExpr) -> Result<Stream> {
        use ExtendedTestExpr as E;
        let mut pending = vec![expression];
        let mut args = Vec::new();
        while let Some(expression) = pending.pop() {
            match expression {
                E::And(left, right) | E::Or(left, right) => pending.extend([&**right, left]),
                E::Parenthesized(inner) => pending.push(inner),
                E::Not(inner) => {
                    args.push(Word::literal("!"));
                    pending.push(inner);
                }
                E::UnaryTest(operator, word) => {
                    args.extend([
                        Word::literal(&operator.to_string()),
                        self.expand_one(&word.value)?,
                    ]);
                }
                E::BinaryTest(operator, left, right) => {
                    args.extend([
                        self.expand_one(&left.value)?,
                        Word::literal(&operator.to_string()),
                    ]);
                    self.substitute_all(&right.value)?;
                }
            }
        }
        Ok(self.test(&args))
    }

    /// Follows `body`, which runs only if `condition` has `succeeded`, or only if it has not.
    pub(super) fn guarded_by<T>(
        &mut self,
        condition: &Stream,
        succeeded: bool,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let absent = condition.tested.as_ref().filter(|tested| tested.positive != succeeded);
        let known = self.absent.len();
        self.absent.extend(absent.and_then(|tested| tested.path.clone()));
        let result = body(self);
        self.absent.truncate(known);
        result
    }
}
