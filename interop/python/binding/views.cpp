// Views of whatever speaks DLPack or the buffer protocol, and matrices of Tegula's own.
#include "interop/python/binding/binding.hpp"

namespace tegula::python {
namespace {

/// The package lets no routine write to an array that is read-only.
using AnyArray = nb::ndarray<nb::ro>;

template <class Visitor>
nb::object with_scalar(Type type, const Visitor& visit) {
  nb::object result;
  for_each_scalar([&]<Scalar T>() {
    if (type == type_of<T>) result = visit.template operator()<T>();
  });
  return result;
}

/// Calls `make(data, rows, columns, leading dimension, options)` for the matrices along the last two axes. Without a
/// layout, the strides decide.
nb::object with_matrices(const AnyArray& a, std::size_t axes, std::optional<Layout> layout, const auto& make) {
  std::optional<Type> type;
  for_each_scalar([&]<Scalar T>() {
    if (a.dtype() == nb::dtype<T>()) type = type_of<T>;
  });
  if (!type || a.ndim() != axes) throw InvalidArgument("the array has the wrong type, or the wrong number of axes");
  const auto rows = static_cast<Index>(a.shape(axes - 2));
  const auto cols = static_cast<Index>(a.shape(axes - 1));
  const Index down = a.stride(axes - 2);
  const Index across = a.stride(axes - 1);
  // The stride along a side of one entry means nothing.
  const bool by_columns = layout ? layout == Layout::column_major
                                 : rows * cols == 0 || ((rows == 1 || down == 1) && (cols == 1 || across >= rows));
  if (a.size() > 0 && !by_columns && cols > 1 && across != 1)
    throw InvalidArgument("one of an array's last two strides must be 1");
  const Index ld = by_columns ? std::max<Index>(cols > 1 && a.size() > 0 ? across : rows, 1)
                              : std::max<Index>(rows > 1 && a.size() > 0 ? down : cols, 1);
  const ViewOptions options{.layout = by_columns ? Layout::column_major : Layout::row_major,
                            .owner = std::make_shared<AnyArray>(a)};
  return with_scalar(*type, [&]<Scalar T>() {
    return nb::cast(make(static_cast<T*>(const_cast<void*>(a.data())), rows, cols, ld, options));
  });
}

}  // namespace

void bind_views(nb::module_& m) {
  for_each_scalar([&]<Scalar T>() {
    nb::class_<View<T>>(m, typed_name<T>("View").c_str())
        .def_prop_ro("shape", [](const View<T>& a) { return nb::make_tuple(a.rows(), a.cols()); })
        .def("block", &View<T>::block)
        .def(
            "copy_to", [](const View<T>& from, const View<T>& to) { copy(from, to); }, WithoutGil())
        .def(
            "write", [](const View<T>& a, const std::filesystem::path& path, bool vector) { write(a, path, {vector}); },
            WithoutGil());
    std::ignore = nb::class_<Batch<T>>(m, typed_name<T>("Batch").c_str());
  });
  m.def("view", [](const Context& context, const AnyArray& a) {
    return with_matrices(a, 2, {}, [&](auto* data, Index rows, Index cols, Index ld, const ViewOptions& options) {
      return view(context, data, rows, cols, ld, options);
    });
  });
  m.def("batch_view", [](const Context& context, const AnyArray& a) {
    return with_matrices(a, 3, Layout::row_major,
                         [&](auto* data, Index rows, Index cols, Index ld, const ViewOptions& options) {
                           const auto count = static_cast<Index>(a.shape(0));
                           return batch_view(context, data, count, rows, cols, ld,
                                             count > 1 && a.size() > 0 ? a.stride(0) : rows * ld, options);
                         });
  });
  m.def("block_cyclic_view",
        [](const Context& context, const AnyArray& local, bool by_rows, Index rows, Index cols, const Distribution& d) {
          return with_matrices(local, 2, by_rows ? Layout::row_major : Layout::column_major,
                               [&](auto* data, Index /*rows*/, Index /*cols*/, Index ld, const ViewOptions& options) {
                                 return block_cyclic_view(context, data, rows, cols, ld, d, options);
                               });
        });
  m.def("zeros", [](const Context& context, Type type, Index rows, Index cols) {
    return with_scalar(
        type, [&]<Scalar T>() { return nb::cast(without_gil([&] { return Matrix<T>(context, rows, cols).view(); })); });
  });
  m.def("inspect", [](const Context& context, const std::filesystem::path& path) {
    const FileInfo info = without_gil([&] { return inspect(context, path); });
    return nb::make_tuple(info.type, info.vector, info.notes);
  });
  m.def("read", [](const Context& context, Type type, const std::filesystem::path& path) {
    return with_scalar(
        type, [&]<Scalar T>() { return nb::cast(without_gil([&] { return read<T>(context, path).view(); })); });
  });
}

}  // namespace tegula::python
