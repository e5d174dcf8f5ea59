// Tegula's exceptions become the classes of the same names in `tegula._errors`.
#include "interop/python/binding/binding.hpp"

namespace tegula::python {
namespace {

/// What a Python function has raised within this thread's call. It is a plain pointer, since no thread ends with the
/// GIL.
thread_local PyObject* pending = nullptr;

void raise(const nb::handle& error) { PyErr_SetObject(error.type().ptr(), error.ptr()); }

template <class E>
const char* name_if(const Error& error, const char* name, const char* otherwise) {
  return dynamic_cast<const E*>(&error) != nullptr ? name : otherwise;
}

nb::object translated(const Error& error) {
  const nb::module_ classes = nb::module_::import_("tegula._errors");
  const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
  if (const auto* singular = dynamic_cast<const Singular*>(&error))
    return classes.attr("Singular")(message, singular->rcond(), singular->pivot());
  if (const auto* indefinite = dynamic_cast<const NotPositiveDefinite*>(&error))
    return classes.attr("NotPositiveDefinite")(message, indefinite->pivot());
  const char* name = name_if<NumericalError>(error, "NumericalError", "Error");
  name = name_if<InvalidArgument>(error, "InvalidArgument", name);
  name = name_if<NotHermitian>(error, "NotHermitian", name);
  name = name_if<FileError>(error, "FileError", name);
  name = name_if<ResourceError>(error, "ResourceError", name);
  name = name_if<Cancelled>(error, "Cancelled", name);
  return classes.attr(name)(message);
}

}  // namespace

void with_gil(const std::function<void()>& code) {
  if (is_exiting()) throw Cancelled("the interpreter is exiting");
  const nb::gil_scoped_acquire held;
  try {
    code();
  } catch (nb::python_error& error) {
    if (pending == nullptr) pending = error.value().inc_ref().ptr();
    throw Cancelled("a Python function has raised an exception, or the call was interrupted");
  }
}

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise(pending != nullptr ? nb::steal(std::exchange(pending, nullptr)) : translated(error));
    }
  });
}

}  // namespace tegula::python
