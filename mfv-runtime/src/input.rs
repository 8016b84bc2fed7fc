use std::{
    fmt,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use mfv_format::{ReadAt, Window};

pub(crate) type Source = Arc<dyn ReadAt + Send + Sync>;

/// Where a clip's bytes are. Making one reads nothing, and clones share the bytes or descriptor.
///
/// Paths convert with [`From`].
#[derive(Clone)]
pub struct Input(Kind);

#[derive(Clone)]
enum Kind {
    Path(Arc<Path>),
    FileRange {
        file: Arc<File>,
        offset: u64,
        length: u64,
    },
    Ready {
        source: Source,
        copied_bytes: u64,
    },
    /// A path, and the file that it named while anyone has that open.
    Pinned(Arc<Path>, Arc<Mutex<Option<Weak<dyn ReadAt + Send + Sync>>>>),
}

impl Input {
    /// `length` bytes from `offset` in an open file: an asset inside an APK or a pak. Reads are
    /// positional, so any number of players may share the file.
    ///
    /// The three are what Android's `AAsset_openFileDescriptor64` and OpenHarmony's
    /// `OH_ResourceManager_GetRawFileDescriptor64` give. The file is closed with its last user, so
    /// duplicate a descriptor that its system wants back, as OpenHarmony does.
    pub fn file_range(file: impl Into<Arc<File>>, offset: u64, length: u64) -> Self {
        Self(Kind::FileRange { file: file.into(), offset, length })
    }

    /// Bytes that the runtime reads in place, such as a `Vec<u8>`, an `Arc<[u8]>` or a
    /// `&'static [u8]`. They do not count against the budget.
    pub fn shared_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::from_source(Arc::new(InMemory(bytes)))
    }

    /// A copy of `bytes`, made now. It counts against the budget while a session reads it.
    pub fn copied_bytes(bytes: &[u8]) -> Self {
        Self(Kind::Ready { source: Arc::new(bytes.to_vec()), copied_bytes: bytes.len() as u64 })
    }

    pub(crate) fn from_source(source: Source) -> Self {
        Self(Kind::Ready { source, copied_bytes: 0 })
    }

    /// The same input, whose clones share one open file. A clip's picture and sound then come from
    /// the same bytes, even if another file takes its name in between.
    pub(crate) fn opened_once(self) -> Self {
        match self.0 {
            Kind::Path(path) => Self(Kind::Pinned(path, Arc::default())),
            _ => self,
        }
    }

    pub(crate) fn copied_len(&self) -> u64 {
        match self.0 {
            Kind::Ready { copied_bytes, .. } => copied_bytes,
            _ => 0,
        }
    }

    /// May block, so only a worker calls it.
    pub(crate) fn open(&self) -> io::Result<Source> {
        Ok(match &self.0 {
            Kind::Path(path) => source_of(File::open(path)?.into())?,
            Kind::FileRange { file, offset, length } => {
                Arc::new(Window::new(source_of(file.clone())?, *offset, *length)?)
            }
            Kind::Ready { source, .. } => source.clone(),
            Kind::Pinned(path, opened) => {
                let mut opened = opened.lock().unwrap_or_else(PoisonError::into_inner);
                let source = match opened.as_ref().and_then(Weak::upgrade) {
                    Some(source) => source,
                    None => source_of(File::open(path)?.into())?,
                };
                *opened = Some(Arc::downgrade(&source));
                source
            }
        })
    }
}

#[cfg(any(unix, windows))]
fn source_of(file: Arc<File>) -> io::Result<Source> {
    Ok(file)
}

/// Only Unix and Windows can read a file at an offset.
#[cfg(not(any(unix, windows)))]
fn source_of(_: Arc<File>) -> io::Result<Source> {
    Err(io::ErrorKind::Unsupported.into())
}

macro_rules! from_path {
    ($($path:ty),*) => {$(
        impl From<$path> for Input {
            fn from(path: $path) -> Self {
                Self(Kind::Path(AsRef::<Path>::as_ref(&path).into()))
            }
        }
    )*};
}

from_path!(&str, String, &Path, PathBuf, &PathBuf);

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Path(path) | Kind::Pinned(path, _) => path.fmt(f),
            Kind::FileRange { offset, length, .. } => write!(f, "{length} bytes at {offset}"),
            Kind::Ready { .. } => f.write_str("bytes in memory"),
        }
    }
}

struct InMemory<B>(B);

impl<B: AsRef<[u8]>> ReadAt for InMemory<B> {
    fn size(&self) -> io::Result<u64> {
        self.0.as_ref().size()
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.0.as_ref().read_exact_at(buffer, offset)
    }
}
