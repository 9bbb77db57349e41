//! The standard Playset services: scene and HUD.
