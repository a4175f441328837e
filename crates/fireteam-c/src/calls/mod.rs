//! The table of the C interface. The exported functions, the header and most of the C# package are made from what is `pub` here.
//!
//! | Here | In C | In C# |
//! |---|---|---|
//! | `fn agent_stun` | `ft_agent_stun` | `Ai.Stun`. The first word or two name the class, and `create` is a constructor |
//! | `type Level` | an `FtHandle`. Take it as `&Level` or `&mut Level`, and return it to make one | the class `Level` |
//! | `struct Intent` | `FtIntent`, with `size` first. Only ever add fields, at the end, and list the old size in `layout.rs` | `Intent` |
//! | `&str`, `&[T]`, `Vec<T>` | text; an array and its count | `string`; a span |
//! | `List<T>` | an array to fill, its capacity, and the count | a `List<T>`, or for bytes an array or a span |
//! | `Option` | 0 or NULL for none, or `FtMaybeVec3` | 0 or null |
//! | `#[doc(alias = "Name")]` | | that name in place of the usual one |
//! | `#[doc(hidden)]` | | internal, under a method that is written by hand or has a better form |
//!
//! A call checks all that could refuse it before it changes anything. Its comment serves both languages.
#![allow(clippy::too_many_arguments)] // they are C's

pub(crate) mod kinds;

pub(crate) mod library;

pub(crate) mod ai;

pub(crate) mod saves;

pub(crate) mod actors;

pub(crate) mod brains;

pub(crate) mod senses;

pub(crate) mod combat;

pub(crate) mod moves;

pub(crate) mod squads;

pub(crate) mod events;

pub(crate) mod typed_events;

pub(crate) mod levels;

pub(crate) mod baking;

pub(crate) mod navigation;

pub(crate) mod paths;

pub(crate) mod debugging;

pub(crate) mod recordings;

pub(crate) mod replication;

pub(crate) mod battles;

pub(crate) mod turns;

pub(crate) use ai::Ai;
