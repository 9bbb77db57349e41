//! The types that a game gives to packs' components.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::Arc;

use playset_core::{Fault, Name, Value};
use serde::de::DeserializeOwned;

/// A component that the game has [registered](crate::HostBuilder::component).
#[derive(Clone)]
#[doc(hidden)]
pub struct ComponentType {
    name: Name,
    type_name: &'static str,
    read: fn(&Value) -> Result<(), Fault>,
    schema: fn() -> Value,
    engine_data: Option<Arc<dyn Any + Send + Sync>>,
}

impl ComponentType {
    /// The type `T` under this name.
    pub fn of<T: DeserializeOwned>(name: impl Into<Name>) -> Self {
        let read = |value: &Value| playset_core::from_value::<T>(value).map(drop);
        Self {
            name: name.into(),
            type_name: type_name::<T>(),
            read,
            schema: playset_core::schema_of::<T>,
            engine_data: None,
        }
    }

    /// Keeps something with it for an engine's plugin, such as how to put a value on an entity.
    #[must_use]
    pub fn with_engine_data(self, data: impl Any + Send + Sync) -> Self {
        Self { engine_data: Some(Arc::new(data)), ..self }
    }

    /// The name that packs use.
    pub fn name(&self) -> Name {
        self.name
    }

    /// The JSON Schema of its values.
    pub fn schema(&self) -> Value {
        (self.schema)()
    }

    /// What [`with_engine_data`](Self::with_engine_data) was given, if that is a `D`.
    pub fn engine_data<D: Any>(&self) -> Option<&D> {
        self.engine_data.as_deref()?.downcast_ref()
    }

    /// Whether a value reads as the type.
    ///
    /// # Errors
    /// The first thing that is wrong with it. An unknown key is wrong.
    pub fn check(&self, value: &Value) -> Result<(), Fault> {
        (self.read)(value)
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.type_name)
    }
}
