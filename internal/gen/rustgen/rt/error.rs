use std::fmt;

/// Why a call failed. `C` is the type of the API's own result codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error<C = i64> {
    /// The other side said no, and gave no reason.
    Refused,
    /// The other side answered with this code.
    Code(C),
    /// The other side does not have the function, as when it is older.
    Missing,
    /// A value could not cross the boundary.
    Invalid(Fault),
}

/// Why a value could not cross the boundary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// Text holds a NUL, at which C would cut it.
    Nul,
    /// Text or a slice does not have a length that the ABI allows.
    Length,
    /// An index is past the end of its list.
    Index,
    /// A value has no form in C, such as a variant that these bindings do not know.
    Unsupported,
    /// A table or a function was kept past the plugin's unload.
    Unloaded,
    /// The other side sent a NULL, a length or a size that the ABI does not allow.
    Malformed,
}

/// What a plugin's `load` returns. An error is logged, and refuses the load.
pub type LoadResult<T> = Result<T, Box<dyn std::error::Error>>;

impl<C> From<Fault> for Error<C> {
    fn from(fault: Fault) -> Self {
        Self::Invalid(fault)
    }
}

impl<C: fmt::Debug> fmt::Display for Error<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused => f.write_str("the call was refused"),
            Self::Code(code) => write!(f, "the call failed with {code:?}"),
            Self::Missing => f.write_str("the other side does not have this function"),
            Self::Invalid(fault) => fault.fmt(f),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nul => "text holds a NUL",
            Self::Length => "a length is not one that the ABI allows",
            Self::Index => "an index is out of range",
            Self::Unsupported => "a value has no form in C",
            Self::Unloaded => "a table or a function was kept past unload",
            Self::Malformed => "the other side sent a malformed value",
        })
    }
}

impl<C: fmt::Debug> std::error::Error for Error<C> {}

impl std::error::Error for Fault {}

pub fn required<T>(value: Option<T>) -> Result<T, Fault> {
    value.ok_or(Fault::Malformed)
}

pub fn require(sound: bool) -> Result<(), Fault> {
    sound.then_some(()).ok_or(Fault::Malformed)
}
