fn main() -> std::process::ExitCode {
    gridwise::main()
}
