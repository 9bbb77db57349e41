//! An optimised interpreter relies on the compiler for tail calls. Where one is missing, each run of that instruction
//! takes some of the host's stack. So this test matters most in a release build.

use playset_abi::Log;
use playset_sandbox::{Limits, Rights, Runtime};

struct Silent;

impl Log for Silent {
    fn enabled(_: u32) -> bool {
        false
    }

    fn log(_: u32, _: &str, _: Option<&str>, _: &str, _: &str, _: &str) {}
}

const CONTROL: &str = "
    (drop (call $enabled (i32.const 1))) (drop (call $zero)) (drop (call $onward)) (drop (call $onward_by_table))
    (drop (call_indirect (result i32) (global.get $none))) (drop (call_indirect (result i32) (i32.const 0)))
    (block (block (br_table 0 1 (global.get $none))))
    (block (result i32 i32) (block (result i32 i32) (global.get $none) (call $zero) (br_table 0 1 (call $zero)))) (drop) (drop)
    (drop (memory.grow (global.get $none))) (drop (memory.size))
    (memory.copy (i32.const 64) (i32.const 96) (local.get $i32)) (memory.fill (i32.const 64) (i32.const 0) (local.get $i32))
    (memory.init $bytes (i32.const 64) (i32.const 0) (global.get $none)) (data.drop $bytes)
    (drop (table.grow (ref.null func) (global.get $none))) (drop (table.size))
    (table.set (global.get $none) (table.get (global.get $none)))
    (table.fill (i32.const 0) (ref.func $zero) (local.get $i32)) (table.copy (i32.const 0) (i32.const 0) (local.get $i32))
    (table.init $functions (i32.const 0) (i32.const 0) (global.get $none)) (elem.drop $functions)
    (global.set $none (call $zero))";

/// Arithmetic, comparisons and stores, with their operands in a local, in a constant, and just worked out.
fn arithmetic() -> String {
    let whole = (
        "clz ctz popcnt eqz extend8_s",
        "add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr",
    );
    let real = ("abs neg ceil floor trunc nearest sqrt", "add sub mul div min max copysign");
    let mut code = String::new();
    for (of, (unary, binary)) in [("i32", whole), ("i64", whole), ("f32", real), ("f64", real)] {
        let operands = [
            format!("(local.get ${of})"),
            format!("({of}.const 3)"),
            format!("({of}.load (global.get $none))"),
        ];
        let comparisons = if of.starts_with('i') { "eq ne lt_s lt_u le_s le_u" } else { "eq ne lt le" };
        for a in &operands {
            code += &format!("({of}.store offset=32 (global.get $none) {a})");
            code.extend(unary.split(' ').map(|op| format!("(drop ({of}.{op} {a}))")));
            for b in &operands {
                code += &format!("(drop (select {a} {b} (global.get $none)))");
                code.extend(binary.split(' ').map(|op| format!("(drop ({of}.{op} {a} {b}))")));
                code.extend(
                    comparisons.split(' ').map(|op| format!("(block (br_if 0 ({of}.{op} {a} {b})))")),
                );
            }
        }
    }
    code
}

#[test]
fn a_long_run_of_instructions_takes_none_of_the_hosts_stack() {
    let module = format!(
        r#"(module
        (import "playset" "log_enabled" (func $enabled (param i32) (result i32)))
        (memory (export "memory") 1) (data (i32.const 0) "\01") (data $bytes "x")
        (table 1 funcref) (elem (i32.const 0) $zero) (elem $functions func $zero)
        (global $none (mut i32) (i32.const 0))
        (func $zero (export "playset_call") (export "playset_destroy") (result i32) (i32.const 0))
        (func $onward (result i32) (return_call $zero))
        (func $onward_by_table (result i32) (return_call_indirect (result i32) (global.get $none)))
        (func (export "playset_frame") (result i32) (i32.const 1024))
        (func (export "playset_pack_spinner@1.0.0") (result i32) (local $i32 i32) (local $i64 i64) (local $f32 f32) (local $f64 f64)
            (local.set $i32 (i32.const 1)) (local.set $i64 (i64.const 1))
            (loop $again {CONTROL} {} (br $again)) (unreachable)))"#,
        arithmetic()
    );
    // A round takes under 5,000, and a missing tail call at least 16 bytes.
    let mut limits = Limits::default();
    limits.fuel_to_load = if cfg!(debug_assertions) { 10_000_000 } else { 500_000_000 };
    let spin = move || {
        let (name, version) = ("spinner".into(), "1.0.0".into());
        let rights = Rights { name, version, uses: Vec::new(), provides: Vec::new(), change_mode: Ok(()) };
        let pack =
            Runtime::new::<Silent>(limits).load(&wat::parse_str(module).unwrap(), [0; 32], rights).unwrap();
        pack.create(None, 0, "", "").err().unwrap().fault().message
    };
    let message = std::thread::Builder::new().stack_size(1 << 20).spawn(spin).unwrap().join().unwrap();
    assert!(message.contains(&format!("{} fuel to stage", limits.fuel_to_load)), "{message}");
}
